"""A language model for methods: the client, its budget, its log and its replay."""
