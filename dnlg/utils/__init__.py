"""Helpers that know nothing of records, trees or texts."""
