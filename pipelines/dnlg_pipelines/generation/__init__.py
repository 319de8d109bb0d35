"""The job `generate`."""
