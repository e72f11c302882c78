"""`palace evolve`: breeding a genome over generations of real runs."""
