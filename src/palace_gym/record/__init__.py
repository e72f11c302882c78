"""The format of a run on disk."""
