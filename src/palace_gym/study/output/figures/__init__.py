"""A study's figures, each as wide as a column of a paper."""
