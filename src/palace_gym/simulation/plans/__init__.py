"""Plans that were made elsewhere."""
