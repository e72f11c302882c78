"""The message bus, and what can go wrong on it."""
