"""`train`: the one loop, with checkpoints and ranks."""
