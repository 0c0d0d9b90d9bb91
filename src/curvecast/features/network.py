"""A user's torch module, run without changing it."""

from copy import deepcopy
from difflib import get_close_matches
from threading import get_ident
from typing import Any

from curvecast.errors import InputError
from curvecast.numerics.device import has_float64, is_tensor, to_device
from curvecast.resources import optional


class _ReachedError(Exception):
    """Ends a forward pass at a layer, before an in-place step can overwrite its output."""


def frozen(name: str, module: Any, device: str) -> Any:
    """A copy in evaluation mode. None is the identity."""
    torch = optional("torch", "torch")
    if module is None:
        return torch.nn.Identity()
    if not isinstance(module, torch.nn.Module):
        raise InputError(
            f"{name} must be a torch.nn.Module, but its type is {type(module).__name__}."
        )
    # Weights that a hook computes, as weight_norm's does, cannot be copied with their history.
    computed = {
        id(value): value.detach().clone()
        for part in module.modules()
        for value in vars(part).values()
        if is_tensor(value) and not value.is_leaf
    }
    with torch.no_grad():
        copy = deepcopy(module, computed).eval()
    if not has_float64(device):
        copy.float()
    return copy.to(device)


def as_input(module: Any, batch: Any, device: str) -> Any:
    """A tensor in the module's own dtype. Whole numbers stay so for a module that embeds tokens."""
    import torch

    tensor = to_device(batch, device)
    embeds = any(isinstance(part, torch.nn.Embedding) for part in module.modules())
    if embeds and not tensor.is_floating_point():
        return tensor.long()
    dtypes = (each.dtype for each in module.parameters() if each.is_floating_point())
    widest = torch.float64 if has_float64(device) else torch.float32
    return tensor.to(next(dtypes, tensor.dtype if tensor.is_floating_point() else widest))


def evaluated(module: Any, batch: Any, layer: str | None, device: str) -> Any:
    """The output of the module, or of the first call of its named layer."""
    import torch

    thread = get_ident()

    def stop(_: Any, __: Any, output: Any) -> None:
        if get_ident() == thread:  # A cluster's threads share the module.
            raise _ReachedError(output)

    if layer and isinstance(module, torch.jit.ScriptModule):
        raise InputError("A scripted module hides its layers. Pass the original, or no layer.")
    hook = _layer(module, layer).register_forward_hook(stop) if layer else None
    try:
        with torch.no_grad():
            output = output_of(module, as_input(module, batch, device))
        if hook:
            raise InputError(f"The module never calls its layer {layer!r}. Choose another.")
    except _ReachedError as reached:
        output = reached.args[0]
    finally:
        if hook:
            hook.remove()
    return _first_tensor(output)


def output_of(module: Any, batch: Any) -> Any:
    try:
        # The copy spares the caller's rows from an in-place first layer.
        return _first_tensor(module(batch.clone()))
    except (RuntimeError, ValueError) as error:
        raise InputError(
            f"The module fails on a batch of the shape {tuple(batch.shape)}: {error}"
        ) from error


def _first_tensor(output: Any) -> Any:
    """Recurrent layers and hub models return several things, the main one first."""
    if is_tensor(output):
        return output
    return _first_tensor(next(iter(output.values() if isinstance(output, dict) else output)))


def _layer(module: Any, name: str) -> Any:
    layers = dict(module.named_modules(remove_duplicate=False))
    if (name := str(name)) not in layers:
        known = [each for each in layers if each]
        near = known if len(known) <= 12 else get_close_matches(name, known, 8, cutoff=0)
        raise InputError(f"The module has no layer {name!r}. It has: {', '.join(near) or 'none'}.")
    return layers[name]
