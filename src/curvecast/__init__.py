"""Predict a model's learning curve, also beyond the labels in hand."""

import lazy_loader

# The public names are in __init__.pyi. Each loads at first use, so that --help waits for nothing.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

__version__ = "0.1.0"
