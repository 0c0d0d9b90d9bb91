"""The exact response of the leading columns to a force on each row.

With a curvature aᵢ on row i, it is H = X(λ + XᵀAX)⁻¹Xᵀ. What is returned for a row is for the fit
without that row.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import get_blas_funcs, get_lapack_funcs

from curvecast.arrays import TINY, Floats
from curvecast.errors import NotConvergedError
from curvecast.inside.rowwise.design import Block, Design
from curvecast.numerics import tall
from curvecast.numerics.device import beside, to_numpy
from curvecast.sampling.blocks import Blocks


class _Whitened(NamedTuple):
    root: Any
    """(rows, columns), with H = root·rootᵀ."""
    own: Any
    """Hᵢᵢ."""
    room: Any
    """1 − aᵢHᵢᵢ. Taking a row out divides its response by this."""


class Head:
    def __init__(self, rows: Design, penalties: Floats, curvature: Blocks) -> None:
        """It has a column for each of the `penalties`."""
        self.columns = columns = len(penalties)
        self._dtype = rows.dtype
        self._precision = float(np.finfo(rows.dtype).eps)
        hessian = rows.blocks.sum(_scatter, curvature, columns)
        # The floor holds an intercept that no row resists. The ceiling spares float32 its
        # subnormal numbers, which are very slow.
        least = penalties[penalties > 0][0]
        typical = max(np.trace(hessian) / columns, 1e-6 * least, TINY)
        limits = 1e-10 * min(least, typical), 1e10 * max(least, typical)
        hessian[np.diag_indices(columns)] += np.clip(penalties, *limits)
        self._excess = np.maximum(penalties / limits[1], 1)[:, None]
        factor = _cholesky(hessian.astype(rows.dtype, order="F"))
        trtri = get_lapack_funcs("trtri", (factor,))
        self._inverse_root, _ = trtri(factor, lower=True, overwrite_c=True)
        self._whitened = rows.blocks.map(_whiten, curvature, self._inverse_root)
        self._least_room = np.min(self._whitened.fetch(_least_room))
        if not self._least_room > 1e3 * self._precision:
            raise NotConvergedError("some row is fitted so exactly that no digits are left")

    def V(self) -> Blocks:
        """How far a unit of force on a row moves its own score."""
        return self._whitened.map(_self_response)

    def solve(self, pull: Floats) -> Floats:
        """(λ + XᵀAX)⁻¹·pull."""
        trmm = get_blas_funcs("trmm", (self._inverse_root,))
        half = trmm(1.0, self._inverse_root, pull / self._excess, lower=True)
        return trmm(1.0, self._inverse_root, half, lower=True, trans_a=True)

    def moves(self, forces: Blocks) -> Blocks:
        """The scores that forces of the shape (rows, draws) give."""
        return self._whitened.map(_moves, forces, self._whitened.sum(_pull, forces))

    def variances(self, jitter: Blocks) -> Blocks:
        """The scores' variances, under independent forces with the variances `jitter`."""
        scatter = self._whitened.sum(_shared_scatter, jitter)
        unit = np.diag(scatter).max() or 1.0
        scatter /= unit
        diagonal = np.diag(scatter)
        scatter[np.diag_indices(self.columns)] += (
            300 * self._precision * (diagonal + self._precision)
        )
        factor = _cholesky(scatter.astype(self._dtype, order="F")) * float(np.sqrt(unit))
        variances = self._whitened.map(_variances, jitter, factor)
        cramped = np.sqrt(3e4 * self._precision)
        if self._least_room > cramped:
            return variances
        # A row that holds a direction alone would magnify the round-off. Sum its terms outright.
        roots = self._whitened.fetch(_cramped_roots, cramped)
        starts = np.cumsum([0, *map(len, roots)])
        firsts = Blocks(starts[:-1].tolist())
        sums = self._whitened.sum(_from_others, jitter, np.vstack(roots), cramped, firsts)
        own_sums = Blocks(np.split(sums, starts[1:-1]))
        return self._whitened.map(_with_cramped, variances, own_sums, cramped)


def _scatter(block: Block, curvature: Any, columns: int) -> Any:
    return tall.scatter(block.basis[:, :columns], curvature)


def _whiten(block: Block, curvature: Any, inverse_root: Floats) -> _Whitened:
    root = tall.mapped(block.basis[:, : len(inverse_root)], inverse_root)
    own = tall.squared_lengths(root)
    return _Whitened(root, own, 1 - curvature * own)


def _least_room(whitened: _Whitened) -> Any:
    return whitened.room.min()


def _self_response(whitened: _Whitened) -> Any:
    return whitened.own / whitened.room


def _pull(whitened: _Whitened, forces: Any) -> Any:
    return tall.gather(whitened.root, forces)


def _moves(whitened: _Whitened, forces: Any, pull: Floats) -> Any:
    everyone = tall.spread(whitened.root, pull)
    return (everyone - whitened.own[:, None] * forces) / whitened.room[:, None]


def _shared_scatter(whitened: _Whitened, jitter: Any) -> Any:
    return tall.scatter(whitened.root, jitter)


def _variances(whitened: _Whitened, jitter: Any, factor: Floats) -> Any:
    everyone = tall.squared_lengths(tall.mapped(whitened.root, factor, transpose=True))
    return (everyone - whitened.own**2 * jitter).clip(min=0) / whitened.room**2


def _cramped_roots(whitened: _Whitened, cramped: float) -> Any:
    return whitened.root[whitened.room <= cramped]


def _from_others(
    whitened: _Whitened, jitter: Any, roots: Floats, cramped: float, first: int
) -> Any:
    """Σⱼ Hᵢⱼ²·jitterⱼ over this block's j ≠ i. Its own i start at `first` among the `roots`."""
    products = tall.spread(whitened.root, roots.T)
    own = np.flatnonzero(to_numpy(whitened.room <= cramped))
    products[own.tolist(), (first + np.arange(len(own))).tolist()] = 0
    return tall.gather(products**2, jitter[:, None])[:, 0]


def _with_cramped(whitened: _Whitened, variances: Any, sums: Floats, cramped: float) -> Any:
    is_cramped = whitened.room <= cramped
    variances = 1.0 * variances
    variances[is_cramped] = beside(variances, sums) / whitened.room[is_cramped] ** 2
    return variances


def _cholesky(matrix: Floats) -> Any:
    potrf = get_lapack_funcs("potrf", (matrix,))
    factor, failed = potrf(matrix, lower=True, overwrite_a=True)
    if failed:
        raise NotConvergedError("the fit's curvature is singular")
    return factor
