"""The routers: from where agents are and want to be, to their next moves."""
