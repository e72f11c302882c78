"""Changing what a memory holds or shows: statuses, erasure, excerpts and exports."""
