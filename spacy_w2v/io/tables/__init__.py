"""The one reader of tables: CSV in any dialect, JSON and Parquet."""
