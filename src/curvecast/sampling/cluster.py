"""Parts computed by Dask, and added up as a tree."""

from collections.abc import Callable, Sequence
from operator import add
from typing import Any

import numpy as np

from curvecast.arrays import Progress
from curvecast.checks import with_dense_chunks
from curvecast.errors import InputError
from curvecast.resources import optional


def delayed(thing: Any) -> Any:
    """A node of the graph. Unlike scattered data, it can be rebuilt when a worker dies."""
    return optional("dask", "dask").delayed(thing, traverse=False)


def row_chunks(X: Any) -> tuple[list[Any], list[int]]:
    """A Dask array's blocks of whole rows, and the row at which each ends."""
    X = with_dense_chunks(X).rechunk({1: -1})
    filled = np.flatnonzero(X.chunks[0])
    return X.to_delayed().ravel()[filled].tolist(), np.cumsum(X.chunks[0])[filled].tolist()


def tree_sum(parts: Sequence[Any]) -> Any:
    if len(parts) == 1:
        return parts[0]
    middle = len(parts) // 2
    return delayed(add)(tree_sum(parts[:middle]), tree_sum(parts[middle:]))


def thread_count(client: Any) -> int:
    if not isinstance(client, optional("distributed", "dask").Client):
        raise InputError(
            f"client must be a dask.distributed.Client, but its type is {type(client).__name__}."
        )
    return max(sum(client.nthreads().values()), 1)


def gather(
    client: Any, results: Sequence[Any], steps: Sequence[tuple[Any, int]], progress: Progress | None
) -> list[Any]:
    """The values of `results`. `steps` are the parts on the way, and their shares of the work."""
    # Waiting on a part itself would keep it in the workers' memory.
    ticks = [delayed(_tick)(part, share) for part, share in steps]
    futures = client.compute([*results, *ticks])
    try:
        done = 0
        total = sum(share for _, share in steps)
        completed: Callable[..., Any] = optional("distributed", "dask").as_completed
        for tick in completed(futures[len(results) :], loop=client.loop):
            done += tick.result()
            if progress:
                progress(done, total)
        return list(client.gather(futures[: len(results)]))
    finally:
        client.cancel(futures)


def _tick(part: Any, share: int) -> int:
    return share
