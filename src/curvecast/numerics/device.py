"""The large products and eigendecompositions, in NumPy or, given a device, in torch."""

from collections.abc import Callable
from copy import deepcopy
from functools import cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from curvecast.arrays import Floats
from curvecast.errors import InputError
from curvecast.resources import optional

Device: TypeAlias = str | None
"""A torch device's name. None means NumPy."""


def as_device(device: Any) -> Device:
    """For sums and decompositions in float64, which go to the CPU if the device lacks it."""
    return precise_device(as_any_device(device))


def as_any_device(device: Any) -> Device:
    """For running a network, where float32 will do."""
    if device is None:
        return None
    torch = optional("torch", "torch")
    try:
        torch.zeros(1, dtype=torch.float32, device=device).item()
    # torch raises whichever of these its backend does.
    except (AssertionError, ImportError, RuntimeError, TypeError) as error:
        raise InputError(
            f"device {device!r} cannot be used: {str(error).splitlines()[0]}. Choose another, such "
            'as "cuda" or "cpu", or leave it out.'
        ) from None
    return str(torch.device(device))


def precise_device(device: Device) -> Device:
    return device if has_float64(device) else "cpu"


@cache
def has_float64(device: Device) -> bool:
    """Apple's GPUs have none."""
    if device is None:
        return True
    import torch

    try:
        torch.zeros(1, dtype=torch.float64, device=device)
    except (RuntimeError, TypeError):
        return False
    return True


def is_tensor(values: Any) -> bool:
    return hasattr(values, "detach")


def to_device(values: Any, device: Device) -> Any:
    if device is None:
        return to_numpy(values)
    import torch

    if not is_tensor(values):
        # torch shares only memory that it may write to, and that runs forwards.
        values = torch.from_numpy(np.require(values, requirements=["C", "W", "E"]))
    if values.dtype == torch.float64 and not has_float64(device):
        values = values.float()
    return values.detach().to(device)


def to_numpy(values: Any) -> NDArray[Any]:
    if not is_tensor(values):
        return np.asarray(values)
    # NumPy has no bfloat16.
    short = values.is_floating_point() and values.element_size() < 4
    return (values.float() if short else values).numpy(force=True)


def eigenpairs(matrix: Floats, device: Device = None) -> tuple[Floats, Floats]:
    """Of a symmetric matrix, smallest first."""
    if device is None:
        # Unlike SciPy's, it lets other threads run, such as a progress bar's.
        return np.linalg.eigh(matrix)
    import torch

    values, vectors = torch.linalg.eigh(to_device(matrix, device))
    return to_numpy(values), to_numpy(vectors)


def beside(rows: Any, values: Any) -> Any:
    """`values` in the precision of `rows`, and on their device."""
    if is_tensor(rows):
        return (values if is_tensor(values) else to_device(values, "cpu")).to(rows)
    return np.asarray(values, dtype=rows.dtype)


def namespace(values: Any) -> Any:
    """NumPy or torch, for the functions that the two spell alike."""
    return optional("torch", "torch") if is_tensor(values) else np


def as_function(module: Any) -> Callable[[Any], Any]:
    """A copy of a torch module that takes on its input's precision and device, or NumPy's."""
    own = deepcopy(module).eval().requires_grad_(False)

    def function(values: Any) -> Any:
        tensor = values if is_tensor(values) else to_device(values, "cpu")
        # The clone spares the caller's values from an in-place module.
        output = own.to(tensor)(tensor.clone())
        return output if is_tensor(values) else to_numpy(output)

    return function
