"""What learning agents are shown and may do, alike in an environment and in a run."""
