"""Referring expressions: how a name is written, whether it takes an article, and which pronoun it has."""
