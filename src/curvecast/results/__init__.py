"""What the library returns, and its plots."""
