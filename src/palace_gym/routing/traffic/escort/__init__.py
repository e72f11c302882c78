"""The escort: a complete way to take one agent to its target, by moving all others out of its way."""
