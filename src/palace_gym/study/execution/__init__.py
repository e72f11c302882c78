"""Making a study's runs, and saving them."""
