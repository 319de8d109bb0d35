"""Grows whole texts from fragments with gaps, for corpora whose texts say just their data."""
