"""Settings, the training loop and the gensim baseline."""
