"""Values that are held a block of rows at a time: in memory, on a torch device, or on Dask."""

from collections.abc import Callable, Sequence
from copy import copy
from itertools import compress
from typing import Any, Self

import numpy as np

from curvecast.arrays import Mask
from curvecast.numerics.device import to_numpy
from curvecast.resources import optional
from curvecast.sampling.cluster import delayed, tree_sum


class Blocks:
    """A function gets one block of each `Blocks` among its arguments, and the others whole."""

    def __init__(self, parts: Sequence[Any]) -> None:
        self.parts = list(parts)

    def map(self, function: Callable[..., Any], *arguments: Any) -> Self:
        """The results stay beside their rows."""
        return type(self)([function(*each) for each in self._zipped(arguments)])

    def sum(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """The results' sum, as a NumPy array here."""
        return sum(_summand(function, *each) for each in self._zipped(arguments))

    def fetch(self, function: Callable[..., Any], *arguments: Any) -> list[Any]:
        """The results, as NumPy arrays here."""
        return [_fetched(function, *each) for each in self._zipped(arguments)]

    def without(self, dropped: Mask) -> Self:
        fewer = copy(self)
        fewer.parts = list(compress(self.parts, ~dropped))
        return fewer

    def _zipped(self, arguments: Sequence[Any]) -> list[list[Any]]:
        return [
            [each.parts[index] if isinstance(each, Blocks) else each for each in (self, *arguments)]
            for index in range(len(self.parts))
        ]


class ClusterBlocks(Blocks):
    """The parts are Dask's delayed values. Nothing runs until a result is wanted here."""

    def __init__(self, parts: Sequence[Any]) -> None:
        super().__init__(parts)
        self._waiting: list[ClusterBlocks] = []
        """Itself and its sources, as far as the workers do not hold them yet."""

    def map(self, function: Callable[..., Any], *arguments: Any) -> Self:
        mapped = type(self)(self._calls(function, arguments))
        mapped._waiting = [*self._sources(arguments), mapped]
        return mapped

    def sum(self, function: Callable[..., Any], *arguments: Any) -> Any:
        total = tree_sum(self._calls(_summand, arguments, function))
        return self._computed([total], arguments)[0]

    def fetch(self, function: Callable[..., Any], *arguments: Any) -> list[Any]:
        return self._computed(self._calls(_fetched, arguments, function), arguments)

    def _calls(self, task: Callable[..., Any], arguments: Sequence[Any], *first: Any) -> list[Any]:
        # As one node each, shared arguments travel once, and Dask does not look inside them.
        nodes = [each if isinstance(each, Blocks) else delayed(each) for each in arguments]
        return [delayed(task)(*map(delayed, first), *each) for each in self._zipped(nodes)]

    def _sources(self, arguments: Sequence[Any]) -> list["ClusterBlocks"]:
        given = (each for each in (self, *arguments) if isinstance(each, ClusterBlocks))
        sources = (source for each in given for source in each._waiting if source._waiting)
        return list(dict.fromkeys(sources))

    def _computed(self, results: list[Any], arguments: Sequence[Any]) -> list[Any]:
        """All that leads to the results is kept on the workers, for as long as it is held here."""
        dask = optional("dask", "dask")
        sources = self._sources(arguments)
        # A number or two for each row is no graph to warn of.
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}):
            results, kept = dask.persist(
                results, [each.parts for each in sources], optimize_graph=False
            )
        for source, parts in zip(sources, kept, strict=True):
            source.parts = parts
            source._waiting = []
        return list(dask.compute(*results, optimize_graph=False))


def _fetched(function: Callable[..., Any], *arguments: Any) -> Any:
    return to_numpy(function(*arguments))


def _summand(function: Callable[..., Any], *arguments: Any) -> Any:
    return np.asarray(_fetched(function, *arguments), dtype=float)
