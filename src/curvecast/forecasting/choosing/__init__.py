"""Unlabelled rows: which to label next, what that saves, and whether the pilot is like them."""
