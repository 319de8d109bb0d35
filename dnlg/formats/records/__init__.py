"""From cells to records, a row or a column at a time."""
