"""Paragraphs, bullets and emphasis: read off the examples, counted, and put back round the candidates."""
