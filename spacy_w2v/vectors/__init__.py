"""The result, `WordVectors`, and queries on it."""
