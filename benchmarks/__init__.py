"""Timings against plain baselines: `make bench`."""
