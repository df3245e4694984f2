"""Each setting, declared once for Python, commands, config files and projects.

This needs only the standard library, since `--help` reads it and GPU hosts have little else.
"""
