"""For tables of several records, of which a text says only some: edits the texts of the nearest tables."""
