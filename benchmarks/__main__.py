"""python -m benchmarks [NAME ...] [--peer PATH] [--data PATH] [--other PATH]"""

import os
import platform
from argparse import ArgumentParser
from importlib import import_module
from pathlib import Path

import numpy as np

NAMES = (
    "solver",
    "theory_speed",
    "forecast_speed",
    "softmax_speed",
    "learners",
    "scorers",
    "audit",
    "items",
    "decisions",
    "seeds",
    "choosing",
    "scaling",
    "cluster",
    "command",
    "moments",
)


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(NAMES)}; all by default")
    parser.add_argument("--peer", type=Path, help="a checkout of IdePHICS/GCMProject")
    parser.add_argument(
        "--data", type=Path, help="a folder of data sets, as docs/benchmarks.md lists"
    )
    parser.add_argument("--other", type=Path, help="a checkout of another version of curvecast")
    options = parser.parse_args()
    if unknown := set(options.names) - set(NAMES):
        parser.error(f"no benchmark is called {unknown.pop()}")
    if options.peer and not (options.peer / "state_evolution").is_dir():
        parser.error(f"{options.peer} has no state_evolution folder")

    print(f"{os.cpu_count()} cores, Python {platform.python_version()}, NumPy {np.__version__}")
    for name in options.names or NAMES:
        import_module(f"benchmarks.{name}").run(options)


if __name__ == "__main__":
    main()
