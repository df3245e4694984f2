"""The spaCy plugin: installable pipelines."""
