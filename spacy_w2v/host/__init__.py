"""The machine: its cores, memory and GPUs, threads, and compiling for it."""
