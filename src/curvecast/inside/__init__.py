"""The heights of a curve: the held-out error at the sizes inside the pilot."""
