"""Protocols that are written from the side of one agent."""
