"""Tables as people save them, to frames."""
