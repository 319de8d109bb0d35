"""An output's texts as a file for people or other programs."""
