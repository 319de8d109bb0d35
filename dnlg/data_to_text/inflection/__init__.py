"""Inflects values and makes the words round them agree, in a language whose module has no rules for that."""
