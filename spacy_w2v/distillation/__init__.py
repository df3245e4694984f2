"""Distilling a sentence-transformer into the table."""
