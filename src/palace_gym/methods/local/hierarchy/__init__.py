"""The `hierarchical_hub` methods: a hub hands jobs to regions, whose controllers assign them."""
