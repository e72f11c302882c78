"""Studies: many runs, paired by seed, and what can be concluded from them."""
