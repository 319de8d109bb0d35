"""The Arrow columns of an output's `texts`."""
