"""Values that are held a block of rows at a time: in memory, on a torch device, or on Dask."""

from collections.abc import Callable, Sequence
from copy import copy
from functools import partial
from itertools import compress
from typing import Any, NamedTuple, Self

import numpy as np

from curvecast.arrays import Mask
from curvecast.numerics.device import to_numpy
from curvecast.resources import optional
from curvecast.sampling.cluster import delayed

_FAN_IN = 16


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
    """Nothing runs until a result is wanted here. Then all that leads to it is one task a block,
    since a cluster spends longer on scheduling a small step than on taking it.
    """

    def __init__(self, parts: Sequence[Any], step: "_Step | None" = None) -> None:
        """`parts` are Dask's delayed values, unless a `step` has yet to make them."""
        super().__init__(parts)
        self._step = step
        self._slot: int | None = None
        """Where its value stands in a part that holds those of several steps."""

    def map(self, function: Callable[..., Any], *arguments: Any) -> Self:
        return type(self)([None] * len(self.parts), _Step(function, (self, *arguments)))

    def sum(self, function: Callable[..., Any], *arguments: Any) -> Any:
        results = self.map(partial(_summand, function), *arguments)
        return results._collected(lambda parts: [_added(parts)])[0]

    def fetch(self, function: Callable[..., Any], *arguments: Any) -> list[Any]:
        return self.map(partial(_fetched, function), *arguments)._collected(list)

    def without(self, dropped: Mask) -> Self:
        if self._step:
            self.fetch(len)
        return super().without(dropped)

    def _collected(self, combine: Callable[[list[Any]], list[Any]]) -> list[Any]:
        """The steps' values stay on the workers, for as long as they are held here."""
        dask = optional("dask", "dask")
        waiting: list[ClusterBlocks] = []
        inputs: list[Blocks] = []
        program: list[_Step] = []

        def reference(value: Any) -> Any:
            if not isinstance(value, Blocks):
                return value
            if isinstance(value, ClusterBlocks) and value._step:
                if value not in waiting:
                    function, arguments = value._step
                    program.append(_Step(function, tuple(map(reference, arguments))))
                    waiting.append(value)
                return _Reference(None, waiting.index(value))
            if value not in inputs:
                inputs.append(value)
            return _Reference(inputs.index(value), getattr(value, "_slot", None))

        reference(self)
        shared = delayed(program)
        runs = [
            delayed(_run)(shared, *(each.parts[index] for each in inputs))
            for index in range(len(self.parts))
        ]
        results = combine([run[-1] for run in runs])
        # A number or two for each row is no graph to warn of.
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}):
            results, runs = dask.persist(results, runs, optimize_graph=False)
        for slot, made in enumerate(waiting):
            made.parts = runs
            made._step = None
            made._slot = slot
        return list(dask.compute(*results, optimize_graph=False))


class _Step(NamedTuple):
    function: Callable[..., Any]
    arguments: tuple[Any, ...]


class _Reference(NamedTuple):
    """To one of a task's inputs or, if `source` is None, to an earlier step of its own."""

    source: int | None
    slot: int | None


def _run(program: list[_Step], *inputs: Any) -> list[Any]:
    values: list[Any] = []

    def resolved(argument: Any) -> Any:
        if not isinstance(argument, _Reference):
            return argument
        source = values if argument.source is None else inputs[argument.source]
        return source if argument.slot is None else source[argument.slot]

    for function, arguments in program:
        values.append(function(*map(resolved, arguments)))
    return values


def _added(parts: list[Any]) -> Any:
    if len(parts) <= _FAN_IN:
        return delayed(sum)(parts)
    return _added([_added(parts[k : k + _FAN_IN]) for k in range(0, len(parts), _FAN_IN)])


def _fetched(function: Callable[..., Any], *arguments: Any) -> Any:
    return to_numpy(function(*arguments))


def _summand(function: Callable[..., Any], *arguments: Any) -> Any:
    return np.asarray(_fetched(function, *arguments), dtype=float)
