"""Reading files as people really save them, and writing them so that nothing is lost."""
