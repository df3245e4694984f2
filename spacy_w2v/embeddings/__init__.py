"""`WordVectors`, `load` and `convert`: the table, joined to the formats and its tokenizer."""
