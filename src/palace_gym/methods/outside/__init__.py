"""Other solvers' plans: reading them, and executing one in place of a method."""
