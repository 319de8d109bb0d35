"""From the names that a user gives to the bytes and the text of files."""
