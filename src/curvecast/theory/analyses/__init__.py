"""What the theory gives beside a learning curve."""
