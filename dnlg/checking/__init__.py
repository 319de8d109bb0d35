"""What a data-to-text model and its corpus can tell about an input before a run."""
