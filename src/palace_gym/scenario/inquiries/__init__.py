"""A scenario's memory, its questions, and floors for them."""
