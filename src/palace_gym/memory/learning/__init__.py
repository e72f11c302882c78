"""How use changes a memory."""
