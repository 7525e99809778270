"""What a dataset holds: the work behind `textdet inspect`."""
