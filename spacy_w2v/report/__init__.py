"""Results to tables, pictures and a page."""
