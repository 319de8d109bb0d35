"""Data to text: records become text by assembling dependency-tree fragments learned from a corpus."""
