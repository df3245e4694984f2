"""What trains: numba, torch, Triton and gensim behind one protocol, and the batch they share."""
