"""From files and notes to drawers, entities and links."""
