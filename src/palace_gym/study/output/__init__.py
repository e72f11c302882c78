"""A study's findings as words, tables, figures and a page."""
