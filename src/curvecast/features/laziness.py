"""Whether a torch network trains as its tangent kernel says: before training, and during it."""

from collections.abc import Iterator
from contextlib import ExitStack
from math import ceil
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from curvecast.arrays import Floats, slices
from curvecast.checks import as_count, as_floats, as_number, as_numeric, require_finite
from curvecast.errors import InputError, warn
from curvecast.features.network import as_input, frozen, output_of
from curvecast.numerics.device import as_any_device, precise_device, to_numpy
from curvecast.resources import optional, require_memory

if TYPE_CHECKING:
    import pandas as pd

_BLOCK_VALUES = 100_000_000
_PROBED_ROWS = 16
_WATCHED_ROWS = 100


class _Network:
    """A copy of a module with one output, on some rows."""

    def __init__(self, module: Any, device: str | None) -> None:
        self._torch = optional("torch", "torch")
        self._place = as_any_device(device) or "cpu"
        self._module = frozen("module", module, self._place)
        parts = self._module.modules()
        self._is_recurrent = any(isinstance(part, self._torch.nn.RNNBase) for part in parts)
        self.parameters = [each for each in self._module.parameters() if each.requires_grad]
        self.size = sum(each.numel() for each in self.parameters)
        if not self._torch.is_grad_enabled():
            raise InputError("This needs gradients. Call it outside torch.no_grad().")
        if not self.size:
            raise InputError("The module has no parameter that requires a gradient.")

    def rows(self, X: Any) -> Any:
        values = as_numeric("X", to_numpy(X))
        if values.ndim < 2 or not values.size:
            raise InputError(f"X must have a row for each sample, but its shape is {values.shape}.")
        require_finite("X", values.reshape(len(values), -1))
        return as_input(self._module, values, self._place)

    def labelled(self, X: Any, y: Any) -> tuple[Any, Any]:
        rows = self.rows(X)
        labels = as_floats("y", np.ravel(to_numpy(y)))
        if len(labels) != len(rows):
            raise InputError(f"X has {len(rows):,} rows, but y has {len(labels):,} labels.")
        return rows, self.parameters[0].new_tensor(labels)

    def __call__(self, rows: Any) -> Any:
        from torch.nn.attention import SDPBackend, sdpa_kernel

        with ExitStack() as stack:
            # Fused attention has no second derivative, and cuDNN's recurrent layers have no
            # derivative at all in evaluation mode.
            stack.enter_context(sdpa_kernel(SDPBackend.MATH))
            if self._is_recurrent:
                stack.enter_context(self._torch.backends.cudnn.flags(enabled=False))
            output = output_of(self._module, rows)
        if output.numel() != len(rows):
            raise InputError(
                f"The module must give one number a sample, but for {len(rows)} it gave the shape "
                f"{tuple(output.shape)}. Wrap it so that it returns one of its outputs."
            )
        return output.reshape(-1)

    def gradient(self, scalar: Any, **options: bool) -> Any:
        parts = self._torch.autograd.grad(
            scalar, self.parameters, materialize_grads=True, **options
        )
        return self._torch.cat([part.reshape(-1) for part in parts])

    def kernel(self, rows: Any) -> Floats:
        require_memory(8 * len(rows) ** 2, f"A kernel on {len(rows):,} rows", "Use fewer.")
        kernel = np.empty((len(rows), len(rows)))
        blocks = list(slices(len(rows), max(_BLOCK_VALUES // self.size, 1)))
        for index, first in enumerate(blocks):
            left = self._jacobian(rows[first])
            for second in blocks[index:]:
                right = left if second is first else self._jacobian(rows[second])
                kernel[first, second] = to_numpy(left @ right.T)
                kernel[second, first] = kernel[first, second].T
        return kernel

    def _jacobian(self, rows: Any) -> Any:
        """In float64, since round-off would pass for the kernel's smallest eigenvalues."""
        place = precise_device(self._place)
        jacobian = self._torch.empty(len(rows), self.size, dtype=self._torch.float64, device=place)
        for index, row in enumerate(rows):
            # Moved first: from Apple's GPUs, a copy that also casts to float64 writes nothing.
            jacobian[index] = self.gradient(self(row[None])[0]).to(place)
        return jacobian


def tangent_kernel(module: Any, X: ArrayLike, *, device: str | None = None) -> Floats:
    """The Gram matrix of the output's gradients in the trainable parameters, for `from_kernel`."""
    network = _Network(module, device)
    return network.kernel(network.rows(X))


def laziness(
    module: Any, X: ArrayLike, y: ArrayLike, *, centred: bool = False, device: str | None = None
) -> float:
    """|y − g|·‖∇²g‖/‖∇g‖² for the module g. Far below 1, training on the square loss is lazy.

    Each factor is a root mean square over rows; the derivatives', over up to 16 of them.
    `centred` takes the initial output off g, as `kernel_drift` does. The Hessian is blind to the
    kinks of a ReLU, so there it is a lower bound.
    """
    network = _Network(module, device)
    rows, labels = network.labelled(X, y)
    squared_gradients = []
    hessian_norms = []
    for row in rows[:: ceil(len(rows) / _PROBED_ROWS)]:
        gradient = network.gradient(network(row[None])[0], create_graph=True)
        squared_gradients.append(gradient.square().sum().item())
        hessian_norms.append(_hessian_norm(network, gradient))
    outputs = np.hstack([to_numpy(network(batch)) for batch in rows.split(256)])
    residuals = to_numpy(labels) if centred else to_numpy(labels) - outputs
    if not any(squared_gradients):
        raise InputError("The module's gradient is zero on these rows, so it would not train.")
    if not any(hessian_norms) and _has_kinks(network, rows[:_PROBED_ROWS]):
        warn("The module bends only at kinks, which its Hessian misses. Use kernel_drift.")
    numerator = np.sqrt(np.mean(residuals**2) * np.mean(np.square(hessian_norms)))
    return float(numerator / np.mean(squared_gradients))


def _has_kinks(network: _Network, rows: Any) -> bool:
    """Whether the gradient differs at the opposite parameters. It spoils the network."""
    before = network.gradient(network(rows).sum())
    for each in network.parameters:
        each.data.neg_()
    return not before.allclose(network.gradient(network(rows).sum()))


def _hessian_norm(network: _Network, gradient: Any) -> float:
    """By power iteration on Hessian-vector products. The Hessian itself is never formed."""
    if not gradient.requires_grad:  # The output is linear in the parameters.
        return 0.0
    vector = gradient.new_tensor(np.random.default_rng(0).standard_normal(network.size))
    norm = 0.0
    for _ in range(200):
        vector = network.gradient(gradient @ (vector / vector.norm()), retain_graph=True)
        last = norm
        norm = vector.norm().item()
        if norm - last <= 1e-4 * norm:
            break
    return norm


def kernel_drift(
    module: Any,
    X: ArrayLike,
    y: ArrayLike,
    *,
    steps: int,
    step_size: float,
    test: tuple[ArrayLike, ArrayLike] | None = None,
    device: str | None = None,
) -> "pd.DataFrame":
    """Really train a copy by gradient descent, and watch its tangent kernel move.

    The loss is the mean of (y − g + g₀)²/2. Taking off the initial output g₀ starts the fit at
    zero, as in `gradient_flow`.

    Returns:
        At log-spaced steps: `time`, `train_error`, `test_error` if `test` holds (X, y), and
        `drift`, which is ‖K − K₀‖/‖K₀‖ on up to 100 of the rows.
    """
    import pandas as pd

    network = _Network(module, device)
    rate = as_number("step_size", step_size)
    sets = {"train_error": network.labelled(X, y)}
    if test is not None:
        if not isinstance(test, tuple | list) or len(test) != 2:
            raise InputError("test must be a pair, (X, y).")
        sets["test_error"] = network.labelled(*test)
    sets = {name: (rows, labels + network(rows).detach()) for name, (rows, labels) in sets.items()}
    watched = sets["train_error"][0][:_WATCHED_ROWS]
    start = network.kernel(watched)
    records = []
    for step in _descend(network, *sets["train_error"], as_count("steps", steps), rate):
        record = {"step": step, "time": step * rate}
        for name, (rows, goal) in sets.items():
            record[name] = (network(rows) - goal).square().mean().item()
        drift = np.linalg.norm(network.kernel(watched) - start) / np.linalg.norm(start)
        records.append(record | {"drift": float(drift)})
    return pd.DataFrame(records)


def _descend(network: _Network, rows: Any, goal: Any, steps: int, rate: float) -> Iterator[int]:
    """It pauses at a dozen of the steps."""
    pauses = np.geomspace(1, steps, 12).round()
    ceiling = 1e4 * (network(rows) - goal).square().mean().item()
    for step in range(1, steps + 1):
        loss = (network(rows) - goal).square().mean() / 2
        if not loss.item() <= ceiling:
            raise InputError(f"Training diverged at step {step}. Use a smaller step_size.")
        loss.backward()
        for each in network.parameters:  # By hand, as torch.optim takes seconds to load.
            if each.grad is not None:
                each.data.sub_(each.grad, alpha=rate)
                each.grad = None
        if step in pauses:
            yield step
