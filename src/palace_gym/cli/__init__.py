"""The `palace` command: parsing and printing, no logic."""
