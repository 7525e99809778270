"""One module for each family of label files. Polygons come out as written: see `repair`."""
