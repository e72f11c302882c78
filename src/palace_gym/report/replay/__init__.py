"""The page that plays a record."""
