"""Fleet engineers' floor files: a reader for each format, and the scenario that is written from them."""
