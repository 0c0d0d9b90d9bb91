"""Real rows and their labels, checked, coded and prepared."""
