"""A file for each outside format."""
