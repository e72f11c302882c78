"""The graph of a memory, and keeping it on disk."""
