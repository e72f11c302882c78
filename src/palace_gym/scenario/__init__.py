"""From what a user wrote to a ready world."""
