"""Alignment where a text picks among many like cells, may round them, and may spell out their codes."""
