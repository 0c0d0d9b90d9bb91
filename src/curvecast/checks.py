"""Arguments to trusted values, or to an `InputError` that names the argument and the remedy."""

from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from curvecast.arrays import Floats
from curvecast.errors import InputError

MAX_SIZES = 10_000
MAX_SIZE = 1e15
_SHAPES = {1: "a list of numbers", 2: "a matrix"}


def as_array(name: str, values: Any) -> NDArray[Any]:
    """As `np.asarray`, for tensors, Dask's sparse chunks and a column of vectors too."""
    if np.ma.is_masked(values):
        first = np.argwhere(np.atleast_1d(values.mask))[0, 0]
        raise InputError(
            f"{name} has {values.mask.sum():,} masked value(s), the first in row {first}. Remove "
            "or replace them."
        )
    if hasattr(values, "detach"):
        # NumPy has no bfloat16.
        is_short = values.is_floating_point() and values.element_size() < 4
        is_foreign = is_short and not str(values.dtype).endswith(".float16")
        return (values.float() if is_foreign else values).numpy(force=True)
    if isinstance(values, list | tuple):
        if any(map(_needs_converting, values)):
            return np.array([as_array(name, each) for each in values])
        return np.asarray(values)
    array = np.asarray(with_dense_chunks(values))
    if array.dtype.kind == "O" and array.ndim == 1 and any(map(_is_vector, array)):
        return as_array(name, list(array))
    return array


def with_dense_chunks(values: Any) -> Any:
    """A Dask array's sparse chunks become dense as they are read. All else stays as it is."""
    if hasattr(values, "map_blocks") and hasattr(values, "_meta"):
        return values.map_blocks(_dense, meta=np.empty((0,) * values.ndim, values.dtype))
    return values


def _dense(chunk: Any) -> NDArray[Any]:
    return np.asarray(chunk.todense()) if hasattr(chunk, "todense") else as_array("X", chunk)


def _needs_converting(entry: Any) -> bool:
    return hasattr(entry, "detach") or isinstance(entry, np.ma.MaskedArray)


def _is_vector(entry: Any) -> bool:
    return isinstance(entry, list | tuple | np.ndarray) or hasattr(entry, "detach")


def as_numeric(name: str, values: Any) -> NDArray[Any]:
    """An array of real numbers. Its dtype is kept, so that a large input is not copied."""
    try:
        array = as_array(name, values)
        if array.dtype.kind == "O":
            import pandas as pd

            # As a NaN, pandas' NA is reported with its position.
            array = np.where(pd.isna(array), np.nan, array)
        if array.dtype.kind in "OSU":
            array = array.astype(object).astype(float)  # So that an error quotes plain text.
    except InputError:
        raise
    except (TypeError, ValueError) as error:
        cause = str(error).rstrip(".")
        raise InputError(
            f"{name} must hold only numbers, in rows of one length ({cause})."
        ) from None
    if array.dtype.kind not in "biuf":
        raise InputError(f"{name} must hold real numbers, but its dtype is {array.dtype}.")
    return array


def as_floats(name: str, values: ArrayLike, ndim: int = 1) -> Floats:
    """A finite, non-empty float64 copy with `ndim` dimensions."""
    array = as_numeric(name, values).astype(float)
    if array.ndim != ndim or array.size == 0:
        raise InputError(f"{name} must be {_SHAPES[ndim]}, but its shape is {array.shape}.")
    require_finite(name, array)
    return array


def require_finite(name: str, array: NDArray[Any], first_row: int = 0) -> None:
    if array.dtype.kind != "f" or np.isfinite(array).all():
        return
    bad = ~np.isfinite(array)
    first = np.unravel_index(bad.argmax(), bad.shape)
    row = first_row + first[0]
    place = f"row {row}, column {first[1]}" if array.ndim == 2 else f"position {row}"
    raise InputError(
        f"{name} has {bad.sum():,} NaN or infinite value(s), the first ({array[first]}) at "
        f"{place}. Remove or replace them."
    )


def require_each(name: str, values: Floats, holds: NDArray[np.bool_], rule: str) -> None:
    if not holds.all():
        first = int(holds.argmin())
        label = f"{name}[{first}]" if len(values) > 1 else "it"
        raise InputError(f"{name} must be {rule}, but {label} is {values[first]:g}.")


def as_number(name: str, value: Any, *, minimum: float = 0.0) -> float:
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value.item()
    if isinstance(value, bool) or not isinstance(value, Real) or not np.isfinite(float(value)):
        raise InputError(f"{name} must be a finite number, but it is {value!r}.")
    if float(value) < minimum:
        rule = "not be negative" if minimum == 0 else f"be at least {minimum:g}"
        raise InputError(f"{name} must {rule}, but it is {float(value):g}.")
    return float(value)


def as_count(name: str, value: Any, *, minimum: int = 1) -> int:
    whole = isinstance(value, Integral) or (isinstance(value, float) and value.is_integer())
    if isinstance(value, bool) or not whole or value < minimum:
        raise InputError(f"{name} must be a whole number from {minimum} up, but it is {value!r}.")
    return int(value)


def as_flag(name: str, value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{name} must be True or False, but it is {value!r}.")
    return bool(value)


def as_choice(name: str, value: Any, choices: Collection[str]) -> str:
    if not isinstance(value, str) or (key := _spelling(value)) not in choices:
        raise InputError(f"Unknown {name} {value!r}. Choose from: {', '.join(choices)}.")
    return key


def _spelling(name: str) -> str:
    return name.strip().lower().replace("-", "_").replace(" ", "_")


def as_sizes(sizes: ArrayLike) -> Floats:
    """Positive training sizes, possibly fractional, in the order given."""
    values = as_floats("sizes", np.atleast_1d(as_numeric("sizes", sizes)))
    if len(values) > MAX_SIZES:
        raise InputError(f"sizes has {len(values):,} entries; the limit is {MAX_SIZES:,}.")
    require_each("sizes", values, values > 0, "positive counts of samples")
    require_each("sizes", values, values <= MAX_SIZE, f"at most {MAX_SIZE:g}")
    return values


def as_whole_sizes(sizes: ArrayLike, *, minimum: int = 1) -> NDArray[np.int64]:
    values = as_sizes(sizes)
    require_each("sizes", values, values == np.round(values), "whole counts of samples")
    require_each("sizes", values, values >= minimum, f"at least {minimum}")
    return values.astype(np.int64)


def as_penalties(lam: ArrayLike | str, count: int) -> Floats | None:
    """One penalty for each of `count` sizes, or None for "best"."""
    if isinstance(lam, str) and _spelling(lam) == "best":
        return None
    if lam is None or isinstance(lam, str | bool):
        raise InputError(f'lam must be a number, one number a size, or "best", but it is {lam!r}.')
    values = as_floats("lam", np.atleast_1d(as_numeric("lam", lam)))
    require_each("lam", values, values >= 0, "zero or positive, not negative")
    if len(values) not in (1, count):
        raise InputError(
            f"lam has {len(values)} values for {count} sizes. Give one number, or one a size."
        )
    return np.broadcast_to(values, count).copy()
