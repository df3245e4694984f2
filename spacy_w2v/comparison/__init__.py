"""Two spaces or two corpora, and associations within one."""
