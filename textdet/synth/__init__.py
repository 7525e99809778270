"""Generated scene text with exact labels, from a seed."""
