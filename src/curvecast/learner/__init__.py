"""What is trained and how it is judged: losses, penalties and metrics."""
