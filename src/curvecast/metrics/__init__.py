"""How a model is judged: the costs, direction, range and words of each metric."""
