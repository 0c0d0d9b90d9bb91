"""What a computation needs of the machine: optional libraries, and memory."""

from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

from curvecast.errors import InputError, MissingExtraError

_OWN_CGROUPS = Path("/proc/self/cgroup")
_CGROUPS = Path("/sys/fs/cgroup")
# By controller, which version 2 leaves unnamed: the files of the limit and of the use, and the
# prefix of the statistics that count subgroups too.
_CGROUP_FILES = {
    "": ("memory.max", "memory.current", ""),
    "memory": ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_"),
}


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
    """In bytes, within any cap on this process or its container."""
    import psutil

    process = psutil.Process()
    free = [psutil.virtual_memory().available]
    used = process.memory_info()
    if psutil.LINUX:
        free += _free_in_cgroups()
        for cap, taken in ((psutil.RLIMIT_AS, used.vms), (psutil.RLIMIT_DATA, used.data)):
            if (limit := process.rlimit(cap)[0]) != psutil.RLIM_INFINITY:
                free.append(limit - taken)
    return float(min(free))


def _free_in_cgroups() -> Iterator[int]:
    """Under each limit on this process's control group, or one above it. psutil sees none."""
    for line in _lines(_OWN_CGROUPS):
        _, controller, group = line.split(":", 2)
        if controller not in _CGROUP_FILES:
            continue
        limit_file, use_file, prefix = _CGROUP_FILES[controller]
        own = Path(group.lstrip("/"))
        # A container may see its own group at the root.
        for folder in (_CGROUPS / controller / each for each in (own, *own.parents)):
            limit = "".join(_lines(folder / limit_file))
            use = "".join(_lines(folder / use_file))
            if limit.isdigit() and use.isdigit():
                yield int(limit) - int(use) + _cached_bytes(folder, prefix)


def _cached_bytes(group: Path, prefix: str) -> int:
    """Files in the page cache count as used, but the kernel drops them on demand."""
    statistics = dict(line.split() for line in _lines(group / "memory.stat"))
    return sum(int(statistics.get(f"{prefix}{state}_file", 0)) for state in ("active", "inactive"))


def _lines(path: Path) -> list[str]:
    try:
        return path.read_text().splitlines()
    except OSError:
        return []


def require_memory(needed: float, work: str, remedy: str) -> None:
    """Refuse before allocating."""
    if needed > 5e7 and needed > (free := free_memory()):
        raise InputError(
            f"{work} needs about {needed / 1e9:,.1f} GB of memory, but {free / 1e9:,.1f} GB is "
            f"free. {remedy}"
        )
