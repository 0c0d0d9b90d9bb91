"""Tables as people save them: from cells to features."""
