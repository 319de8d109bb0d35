"""Applies a wording file: the user's verdicts on phrases, and their own sentences."""
