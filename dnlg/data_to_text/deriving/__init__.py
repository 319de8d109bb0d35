"""Facts that follow from a record's cells: respellings, packed pairs, ranks and computed numbers."""
