"""Learns what supports each word, and checks that every word of a candidate has support."""
