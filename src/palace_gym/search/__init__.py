"""Edge costs, distances, guides and semantic A*."""
