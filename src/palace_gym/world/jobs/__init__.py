"""Jobs, from their release to their end."""
