"""The joint law of a field and a label that jumps, such as a count, with a cut at every jump."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from curvecast.arrays import Floats, Indices
from curvecast.gaussian.teachers import LabelNodes
from curvecast.numerics.quadrature import normal_density, ragged_panels

_Lines: TypeAlias = Callable[[Indices, Floats], Floats]
"""Several functions of one variable: (which function, its argument) -> value."""

_REACH = 7.5
_BASE_CUTS = np.linspace(-_REACH, _REACH, 16)
_ORDER = 5
_FIELD_GRID = np.linspace(-_REACH, _REACH, 4002)
_NOISE_GRID = np.linspace(-_REACH, _REACH, 242)
_MOST_FIELD_CUTS = 400
_MOST_NOISY_FIELD_CUTS = 16
_NEGLIGIBLE = 1e-11


class _Jumps(NamedTuple):
    line: Indices
    position: Floats
    height: Floats

    def at(self, kept: Indices) -> "_Jumps":
        return _Jumps(self.line[kept], self.position[kept], self.height[kept])


def jumping_labels(
    label: Callable[[Floats, Floats], Floats], spread: float, threshold: float, *, random: bool
) -> LabelNodes | None:
    """For a centred normal field with the deviation `spread`. None if the label never jumps."""
    field_jumps = find_jumps(lambda _, x: label(spread * x - threshold, 0 * x), 1, _FIELD_GRID)
    # Under noise each field takes many nodes, so only the weightiest jumps get a cut.
    importance = field_jumps.height * normal_density(field_jumps.position)
    kept = np.argsort(-importance)[: _MOST_NOISY_FIELD_CUTS if random else _MOST_FIELD_CUTS]
    _, x, field_weight = _normal_rules(field_jumps.at(kept), 1)
    field = spread * x
    if not random:
        nodes = LabelNodes(field, label(field - threshold, 0 * field), field_weight)
        return nodes if len(kept) else None

    def at_fields(line: Indices, noise: Floats) -> Floats:
        return label(field[line] - threshold, noise)

    noise_jumps = find_jumps(at_fields, len(field), _NOISE_GRID)
    if not len(kept) and not len(noise_jumps.line):
        return None
    line, noise, noise_weight = _normal_rules(noise_jumps, len(field))
    weight = field_weight[line] * noise_weight
    counted = weight > _NEGLIGIBLE
    # Between two jumps a count is constant, so its nodes there merge into one.
    pairs = line[counted] + 1j * at_fields(line[counted], noise[counted])
    distinct, which = np.unique(pairs, return_inverse=True)
    merged = np.bincount(which, weight[counted]).astype(float)
    return LabelNodes(field[distinct.real.astype(int)], distinct.imag.copy(), merged)


def find_jumps(function: _Lines, lines: int, grid: Floats, bisections: int = 24) -> _Jumps:
    """Bisect each cell of a grid. Only a jump keeps its height while its cell shrinks."""
    values = function(np.repeat(np.arange(lines), len(grid)), np.tile(grid, lines))
    values = values.reshape(lines, -1)
    rises = np.abs(np.diff(values))
    line, cell = np.nonzero(rises > 1e-9 * np.abs(values[:, 1:]))
    least_height = rises[line, cell] / 3
    # Rows: the two ends of each bracket.
    ends = np.stack([grid[cell], grid[cell + 1]])
    at_ends = np.stack([values[line, cell], values[line, cell + 1]])
    for _ in range(bisections):
        if not len(line):
            break
        middle = ends.mean(axis=0)
        at_middle = function(line, middle)
        flatter_end = np.abs(at_ends - at_middle).argmin(axis=0), np.arange(len(line))
        ends[flatter_end] = middle
        at_ends[flatter_end] = at_middle
        steep = np.abs(at_ends[1] - at_ends[0]) >= least_height
        line = line[steep]
        least_height = least_height[steep]
        ends = ends[:, steep]
        at_ends = at_ends[:, steep]
    return _Jumps(line, ends.mean(axis=0), np.abs(at_ends[1] - at_ends[0]))


def _normal_rules(jumps: _Jumps, lines: int) -> tuple[Indices, Floats, Floats]:
    """Each node's line, position and weight."""
    counts = np.bincount(jumps.line, minlength=lines)
    cuts = np.full((lines, counts.max()), _REACH)
    cuts[np.arange(counts.max()) < counts[:, None]] = jumps.position
    line, x, weight = ragged_panels(np.hstack([cuts, np.tile(_BASE_CUTS, (lines, 1))]), _ORDER)
    return np.repeat(line, _ORDER), x.ravel(), (weight * normal_density(x)).ravel()
