"""The formats of public corpora."""
