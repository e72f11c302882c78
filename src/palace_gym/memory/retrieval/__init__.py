"""Recall: its five stages, and their index."""
