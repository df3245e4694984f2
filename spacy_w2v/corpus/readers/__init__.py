"""From files and Python objects to a stream of texts."""
