"""The formats of tables. Each only splits its input into cells."""
