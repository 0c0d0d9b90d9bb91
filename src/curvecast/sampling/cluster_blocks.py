"""Blocks of rows that stay on the workers of a Dask cluster."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain
from operator import itemgetter
from typing import Any, NamedTuple, Self, TypeAlias

from curvecast.arrays import Mask
from curvecast.errors import MissingExtraError
from curvecast.resources import optional
from curvecast.sampling.blocks import Blocks, fetched, summand

_MOST_BLOCKS_A_TASK = 16
"""A task holds all its blocks at once, so they cannot wait on disk."""

Values: TypeAlias = dict[int, list[Any]]
"""For each block of a team, by its number, the value of each step that was taken with it."""


def computed(parts: Sequence[Any]) -> Blocks:
    """From Dask's delayed values. Without a cluster they are held here."""
    dask = optional("dask", "dask")
    try:
        client = optional("distributed", "dask").get_client()
    except (MissingExtraError, ValueError):  # There is no client.
        return Blocks(dask.compute(*parts))
    with _quietly():
        futures = client.compute(list(parts))
    optional("distributed", "dask").wait(futures)
    teams = _teams(client, futures)
    held = [
        client.submit(_team_of, team, *(futures[k] for k in team), pure=False) for team in teams
    ]
    return ClusterBlocks(range(len(futures)), _Cluster(client, teams), _Held(held, 0))


def _quietly() -> Any:
    """A number or two for each row is no graph to warn of."""
    setting = {"distributed.admin.large-graph-warning-threshold": "1TB"}
    return optional("dask", "dask").config.set(setting)


def _teams(client: Any, futures: list[Any]) -> list[list[int]]:
    """The blocks that one task takes together. Each thread gets some of its own worker's."""
    homes = client.who_has(futures)
    threads = client.nthreads()
    by_worker: dict[Any, list[int]] = {}
    for number, future in enumerate(futures):
        by_worker.setdefault(next(iter(homes.get(future.key, ())), None), []).append(number)
    teams = []
    for worker, own in by_worker.items():
        count = max(threads.get(worker, 1), -(-len(own) // _MOST_BLOCKS_A_TASK))
        teams += [own[first::count] for first in range(min(count, len(own)))]
    return teams


class _Cluster(NamedTuple):
    client: Any
    teams: list[list[int]]


class _Held(NamedTuple):
    futures: list[Any]
    """Of each team's `Values`. Unlike scattered data, they are rebuilt if a worker dies."""
    slot: int


class _Step(NamedTuple):
    function: Callable[..., Any]
    arguments: tuple[Any, ...]


class _Reference(NamedTuple):
    """To one of a task's inputs or, if `source` is None, to an earlier step of its own."""

    source: int | None
    slot: int


class ClusterBlocks(Blocks):
    """Nothing runs until a result is wanted here. Then all that leads to it is one task a team,
    since a cluster spends longer on scheduling a small step than on taking it.

    Its `parts` are the blocks' numbers.
    """

    def __init__(self, numbers: Sequence[int], cluster: _Cluster, values: _Held | _Step) -> None:
        super().__init__(numbers)
        self._cluster = cluster
        self._values = values

    def map(self, function: Callable[..., Any], *arguments: Any) -> Self:
        return type(self)(self.parts, self._cluster, _Step(function, (self, *arguments)))

    def sum(self, function: Callable[..., Any], *arguments: Any) -> Any:
        return sum(self.map(partial(summand, function), *arguments)._collected(_total))

    def fetch(self, function: Callable[..., Any], *arguments: Any) -> list[Any]:
        by_team = self.map(partial(fetched, function), *arguments)._collected(_results)
        return [value for _, value in sorted(chain(*by_team), key=itemgetter(0))]

    def without(self, dropped: Mask) -> Self:
        if isinstance(self._values, _Step):
            self.fetch(len)
        return super().without(dropped)

    def _collected(self, combine: Callable[[Values], Any]) -> list[Any]:
        """The steps' values stay on the workers, for as long as they are held here."""
        waiting: list[ClusterBlocks] = []
        inputs: list[Blocks] = []
        program: list[_Step] = []

        def reference(value: Any) -> Any:
            if not isinstance(value, Blocks):
                return value
            if isinstance(value, ClusterBlocks) and isinstance(value._values, _Step):
                if value not in waiting:
                    function, arguments = value._values
                    program.append(_Step(function, tuple(map(reference, arguments))))
                    waiting.append(value)
                return _Reference(None, waiting.index(value))
            if value not in inputs:
                inputs.append(value)
            held = getattr(value, "_values", None)
            return _Reference(inputs.index(value), held.slot if held else 0)

        reference(self)
        client, teams = self._cluster
        run = partial(_run, program)
        runs = []
        with _quietly():
            for place, team in enumerate(teams):
                numbers = [number for number in team if number in self.parts]
                given = (self._input(each, place, numbers) for each in inputs)
                runs.append(client.submit(partial(run, numbers), *given, pure=False))
            results = client.map(combine, runs, pure=False)
        for slot, made in enumerate(waiting):
            made._values = _Held(runs, slot)
        return list(client.gather(results))

    def _input(self, blocks: Blocks, team: int, numbers: list[int]) -> Any:
        if isinstance(blocks, ClusterBlocks):
            assert isinstance(blocks._values, _Held)
            return blocks._values.futures[team]
        return {number: [blocks.parts[self.parts.index(number)]] for number in numbers}


def _team_of(numbers: list[int], *blocks: Any) -> Values:
    return {number: [block] for number, block in zip(numbers, blocks, strict=True)}


def _run(program: list[_Step], numbers: list[int], *inputs: Values) -> Values:
    return {number: _run_block(program, [each[number] for each in inputs]) for number in numbers}


def _run_block(program: list[_Step], inputs: list[list[Any]]) -> list[Any]:
    values: list[Any] = []

    def resolved(argument: Any) -> Any:
        if not isinstance(argument, _Reference):
            return argument
        return (values if argument.source is None else inputs[argument.source])[argument.slot]

    for function, arguments in program:
        values.append(function(*map(resolved, arguments)))
    return values


def _total(values: Values) -> Any:
    return sum(steps[-1] for steps in values.values())


def _results(values: Values) -> list[tuple[int, Any]]:
    return [(number, steps[-1]) for number, steps in values.items()]
