"""Text to memory-mapped token ids."""
