"""Opens data-to-text models of an earlier format, by learning them again from the rows that they store."""
