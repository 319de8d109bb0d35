"""Texts for many rows at once: rows that fill a candidate alike share a template, joined on Arrow arrays."""
