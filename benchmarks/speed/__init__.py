"""`make bench-speed`: dnlg's speed and memory, each beside its peer in the same run."""
