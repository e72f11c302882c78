"""Drawing and exporting a record."""
