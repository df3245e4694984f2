"""Vectors to and from files. Each format is a module; `format.py` says what it must have."""
