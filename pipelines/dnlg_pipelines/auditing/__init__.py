"""`check`, `diff` and `export`, which need no engine."""
