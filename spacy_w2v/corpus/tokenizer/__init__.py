"""From texts to numbered tokens, on all cores."""
