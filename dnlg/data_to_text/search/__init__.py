"""The proposers of candidate texts. All else is shared."""
