"""A floor and a run as pictures."""
