"""A budgeted, logged client for language models, and the method that has one repair plans."""
