"""SQLite, DuckDB and PostgreSQL: tables and queries as inputs, and texts written back."""
