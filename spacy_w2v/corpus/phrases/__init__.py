"""Finding phrases, and merging them in the file of tokens."""
