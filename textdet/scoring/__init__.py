"""Scoring detections against labels, with no torch."""
