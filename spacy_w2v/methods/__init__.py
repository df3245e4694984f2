"""What is learned. Each method is a module; `method.py` says what it must have."""
