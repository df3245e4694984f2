"""Vectors to and from files, spaCy pipelines included."""
