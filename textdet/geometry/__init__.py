"""Polygons, rotated boxes, NMS and mask tracing, on NumPy arrays.

Everywhere in textdet a polygon is a float (K, 2) array, x then y, in the input image's pixels,
clockwise on screen. The top left pixel covers [0, 1] x [0, 1].
"""
