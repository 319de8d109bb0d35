"""A file for each command. Each imports its work only when it runs, so that `--help` starts at once."""
