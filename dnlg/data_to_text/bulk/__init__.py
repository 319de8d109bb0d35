"""Texts for many rows at once: rows that fill a draft alike share a template, joined on Arrow arrays."""
