"""The one path from an image to its polygons: resizing, decoding and drawing."""
