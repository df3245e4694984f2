"""What the steps of `project.yml` are given and what they remember, and `init`."""
