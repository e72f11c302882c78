"""What stands between a method and its agents."""
