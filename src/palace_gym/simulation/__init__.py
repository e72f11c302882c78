"""The step loop and the metrics."""
