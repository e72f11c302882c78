"""Episodes under way, behind every interface."""
