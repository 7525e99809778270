"""Label files, result files and images. Every reader gives the types in `records`."""
