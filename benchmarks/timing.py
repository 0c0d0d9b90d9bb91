"""What every benchmark needs."""

import time
import tracemalloc
from collections.abc import Callable, Iterable
from typing import Any


def timed(
    work: Callable[[], Any], repeats: int = 1, clock: Callable[[], float] = time.perf_counter
) -> tuple[float, Any]:
    """The median seconds, and the result."""
    seconds = []
    for _ in range(repeats):
        start = clock()
        result = work()
        seconds.append(clock() - start)
    return sorted(seconds)[repeats // 2], result


def peak_memory(work: Callable[[], Any]) -> int:
    """The most bytes that it holds at once."""
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def print_table(title: str, header: Iterable[str], rows: Iterable[Iterable[Any]]) -> None:
    """In Markdown, ready for the docs."""
    header = list(header)
    print(f"\n## {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
