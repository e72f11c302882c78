"""Why an agent did what it did in one step."""
