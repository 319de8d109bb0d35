"""What people launch: the command line and its configuration."""
