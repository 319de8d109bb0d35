"""Turns candidates into finished text, and words what no fragment can."""
