"""The look-ahead router: every agent holds a path a few steps long, and local search improves them."""
