"""A fleet memory in a run: between the steps, on the bus, and into a store."""
