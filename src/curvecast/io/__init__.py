"""Files to frames and arrays, and results to files."""
