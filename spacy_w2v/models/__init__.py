"""What is learned: the batches that a corpus gives."""
