"""Words, counts, spellings and subword hashing: the one place where a string becomes a row."""
