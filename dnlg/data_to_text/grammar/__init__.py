"""Cuts training trees into fragments."""
