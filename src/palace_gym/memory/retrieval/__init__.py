"""Recall: its five stages, their index, and measuring them."""
