"""The invariants, and the simplex switch that keeps them whatever is proposed."""
