"""The held-out error inside a pilot, from equations."""
