"""The wording file: the phrases that a user has read, approved, banned or written."""
