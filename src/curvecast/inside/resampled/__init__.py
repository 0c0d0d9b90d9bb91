"""The held-out error inside a pilot, from real fits."""
