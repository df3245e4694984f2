"""What the count models share: co-occurrences, their weights and the SVD."""
