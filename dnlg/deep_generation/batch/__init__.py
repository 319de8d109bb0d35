"""Many trees as arrays, so that a feature is computed for all their nodes at once."""
