"""Vectors against benchmarks."""
