"""From a study's rows to what may be claimed."""
