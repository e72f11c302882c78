"""A scenario's items: where they lie, what their words mean, and what a store says of them."""
