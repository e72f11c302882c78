"""Simulate and compare multi-agent coordination."""
