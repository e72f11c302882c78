"""The contracts over every registered method, and the goldens."""
