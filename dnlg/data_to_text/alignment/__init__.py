"""Finds how the corpus says its values, puts labels in their place, and parses the result."""
