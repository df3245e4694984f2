"""One update on a batch of tiles: the torch reference, numba and Triton."""
