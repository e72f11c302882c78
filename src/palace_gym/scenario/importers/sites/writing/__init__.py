"""From a site to a scenario: its robots, its work and its text."""
