"""An episode as text or as a picture."""
