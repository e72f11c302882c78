"""The method that has a language model repair a kernel's plans."""
