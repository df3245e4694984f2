"""Files in and out: inputs, tables, outputs and their manifests, and progress."""
