"""What a computation needs of the machine: optional libraries, and memory."""

from importlib import import_module
from typing import Any

from curvecast.errors import InputError, MissingExtraError


def optional(module: str, extra: str) -> Any:
    """Import a library that only one of the package's extras installs."""
    try:
        return import_module(module)
    except ImportError as error:
        raise MissingExtraError(
            f"This needs {module.split('.')[0]}, which comes with curvecast[{extra}]. In "
            f'curvecast\'s folder, run: pip install ".[{extra}]"'
        ) from error


def free_memory() -> float:
    """In bytes, within any cap on this process."""
    import psutil

    process = psutil.Process()
    free = [psutil.virtual_memory().available]
    used = process.memory_info()
    if psutil.LINUX:
        for cap, taken in ((psutil.RLIMIT_AS, used.vms), (psutil.RLIMIT_DATA, used.data)):
            if (limit := process.rlimit(cap)[0]) != psutil.RLIM_INFINITY:
                free.append(limit - taken)
    return float(min(free))


def require_memory(needed: float, work: str, remedy: str) -> None:
    """Refuse before allocating."""
    if needed > 5e7 and needed > (free := free_memory()):
        raise InputError(
            f"{work} needs about {needed / 1e9:,.1f} GB of memory, but {free / 1e9:,.1f} GB is "
            f"free. {remedy}"
        )
