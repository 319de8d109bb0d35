"""The folders that jobs publish: whole or not at all, with their rejected rows."""
