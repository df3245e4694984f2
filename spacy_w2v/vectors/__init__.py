"""The table of vectors, its parts, its queries and its transforms."""
