"""Open-RMF: buildings, nav graphs and fleet configs."""
