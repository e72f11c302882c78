"""Reading text: words, dates, names and embeddings."""
