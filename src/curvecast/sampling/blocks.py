"""Values that are held a block of rows at a time: in memory or on a torch device."""

from collections.abc import Callable, Sequence
from copy import copy
from itertools import compress
from typing import Any, Self

import numpy as np

from curvecast.arrays import Mask
from curvecast.numerics.device import to_numpy


class Blocks:
    """A function gets one block of each `Blocks` among its arguments, and the others whole."""

    def __init__(self, parts: Sequence[Any]) -> None:
        self.parts = list(parts)

    def map(self, function: Callable[..., Any], *arguments: Any) -> Self:
        """The results stay beside their rows."""
        return type(self)([function(*each) for each in self._zipped(arguments)])

    def sum(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """The results' sum, as a NumPy array here."""
        return sum(summand(function, *each) for each in self._zipped(arguments))

    def fetch(self, function: Callable[..., Any], *arguments: Any) -> list[Any]:
        """The results, as NumPy arrays here."""
        return [fetched(function, *each) for each in self._zipped(arguments)]

    def without(self, dropped: Mask) -> Self:
        fewer = copy(self)
        fewer.parts = list(compress(self.parts, ~dropped))
        return fewer

    def _zipped(self, arguments: Sequence[Any]) -> list[list[Any]]:
        return [
            [each.parts[index] if isinstance(each, Blocks) else each for each in (self, *arguments)]
            for index in range(len(self.parts))
        ]


def fetched(function: Callable[..., Any], *arguments: Any) -> Any:
    return to_numpy(function(*arguments))


def summand(function: Callable[..., Any], *arguments: Any) -> Any:
    return np.asarray(fetched(function, *arguments), dtype=float)
