"""From what a user asks to the runs that answer it."""
