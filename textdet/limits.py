"""How large an input may be. Each limit is well above what people bring, and is checked before
the time or memory that it guards is spent."""

MAX_IMAGE_PIXELS = 250_000_000  # phones take photos of 200 million
MAX_COORDINATE = 10_000_000
MAX_POINTS = 10_000  # of a polygon
MAX_LINE_LENGTH = 100 * MAX_POINTS  # in a file that has one polygon a line
MAX_INSTANCES = 100_000  # of an image; a newspaper page has 10,000 words
MAX_OVERLAPS = 5_000_000  # pairs of one image's polygons whose bounding boxes meet
MAX_UNPACKED_BYTES = 2 * 1024**3  # of the labels in a zip
