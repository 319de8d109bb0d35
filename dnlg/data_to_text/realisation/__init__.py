"""Turns drafts into finished text, and words what no fragment can."""
