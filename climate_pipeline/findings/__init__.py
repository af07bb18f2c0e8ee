"""Charts of the results."""
