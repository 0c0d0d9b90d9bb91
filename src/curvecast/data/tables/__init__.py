"""A frame of numbers, text and gaps, to features. Nothing here knows a file or a flag."""
