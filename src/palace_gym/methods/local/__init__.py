"""Methods in which each agent decides for itself."""
