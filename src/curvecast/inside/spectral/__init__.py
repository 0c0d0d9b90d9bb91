"""Ridge regression inside a pilot, from the sample spectrum alone."""
