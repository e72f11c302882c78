"""The method contract, allocation, scheduling, and the methods."""
