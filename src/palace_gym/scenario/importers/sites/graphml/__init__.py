"""GraphML: with a scenario's own keys, or as OSMnx and yEd write it."""
