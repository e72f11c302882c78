"""Items, what agents report of them and of blocked ways, and whom they believe."""
