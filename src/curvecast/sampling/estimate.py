"""A spectrum from samples, in one streaming pass."""

from functools import cached_property
from itertools import count
from typing import Any

import numpy as np

from curvecast.arrays import Progress
from curvecast.checks import as_count
from curvecast.errors import InputError, warn
from curvecast.gaussian.spectrum import Spectrum
from curvecast.numerics.device import Device, as_device
from curvecast.numerics.moments import Moments
from curvecast.progress import reporting
from curvecast.sampling import cluster
from curvecast.sampling.batches import Draw, Run, run_batches

_RUNS_A_THREAD = 2


class SampledSpectrum(Spectrum):
    """It keeps the moments of each half of its samples, and diagonalises them when asked."""

    samples: int
    _parts: list[Moments]
    _device: Device

    @cached_property
    def halves(self) -> tuple[Spectrum, ...]:
        return tuple(_spectrum(Spectrum, part, self._device) for part in self._parts)


def estimate_spectrum(
    draw: Draw,
    batches: int,
    *,
    seed: int = 0,
    client: Any = None,
    device: str | None = None,
    progress: Progress | bool | None = None,
) -> SampledSpectrum:
    """The uncentred second moments of whatever `draw` samples.

    From two batches up, `solve` gives the sampling error of its curve as `standard_error`.

    Args:
        draw: From a NumPy random generator to one batch (features, ν), as arrays or tensors.
        batches: How many to draw. Batch k gets the generator `default_rng([seed, k])`.
        client: A `dask.distributed.Client`, to draw and sum the batches on its cluster.
        device: A torch device, such as "cuda", for the sums and the eigendecomposition.
        progress: Called with (batches done, in all). By default a terminal shows a bar; False
            hides it.
    """
    if not callable(draw):
        raise InputError(
            "draw must be a function from a random generator to (features, ν). For rows that you "
            "already have, use Spectrum.from_data(X, y)."
        )
    batches = as_count("batches", batches)
    seed = as_count("seed", seed, minimum=0)
    device = as_device(device)
    halves = [range(start, batches, 2) for start in range(min(batches, 2))]
    with reporting(True if progress is None else progress, "Sampling") as report:
        if client is None:
            done = count(1)
            runs = [
                run_batches(draw, half, seed, device, lambda: report(next(done), batches))
                for half in halves
            ]
        else:
            runs = _on_cluster(client, draw, halves, seed, device, report)
    whole = sum(runs[1:], runs[0]).moments
    features = len(whole.centre) - 1
    if whole.count < 10 * features:
        warn(
            f"Only {whole.count:,} samples estimate the covariance of {features:,} features, so "
            "curves will be too low unless n is far below that count. Draw more batches."
        )
    parts = [run.moments for run in runs] if len(runs) > 1 else []
    if parts and np.allclose(
        parts[0].scatter / parts[0].count, whole.scatter / whole.count, rtol=1e-9, atol=0
    ):
        warn("Every batch is the same, so the sampling error is unknown. Make draw use its rng.")
    spectrum = _spectrum(SampledSpectrum, whole, device)
    vars(spectrum).update(samples=whole.count, _parts=parts, _device=device)
    return spectrum


def _on_cluster(
    client: Any, draw: Draw, halves: list[range], seed: int, device: Device, progress: Progress
) -> list[Run]:
    # A run's result is d × d, so a few long runs move far less than a task for each batch would.
    runs = _RUNS_A_THREAD * cluster.thread_count(client)
    shared = cluster.delayed(draw)
    trees = []
    steps: list[tuple[Any, int]] = []
    for half in halves:
        shares = [half[start::runs] for start in range(min(runs, len(half)))]
        parts = [cluster.delayed(run_batches)(shared, share, seed, device) for share in shares]
        trees.append(cluster.tree_sum(parts))
        steps += zip(parts, map(len, shares), strict=True)
    return cluster.gather(client, trees, steps, progress)


def _spectrum(kind: type[Spectrum], moments: Moments, device: Device) -> Any:
    joint = moments.scatter / moments.count
    return kind.from_covariances(joint[:-1, :-1], joint[-1, :-1], joint[-1, -1], device=device)
