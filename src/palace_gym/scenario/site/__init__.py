"""From the keys of a real site to the arrays that the executor reads."""
