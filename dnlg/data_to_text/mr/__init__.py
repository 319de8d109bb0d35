"""The meaning representation: any record as an act and labelled facts."""
