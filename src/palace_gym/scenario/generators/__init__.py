"""Floors that are drawn from a seed."""
