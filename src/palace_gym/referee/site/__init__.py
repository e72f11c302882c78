"""The limits of a real site."""
