"""The keys of a scenario, with their types, defaults and bounds."""
