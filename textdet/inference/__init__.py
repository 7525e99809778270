"""The one path from an image to its polygons: resizing, tiles, decoding, and `Detector`."""
