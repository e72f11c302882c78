"""The graph that agents walk and search."""
