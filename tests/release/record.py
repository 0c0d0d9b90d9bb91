"""What a release promises, and a script that writes it down.

With that release's source on the path: python tests/release/record.py tests/release/COMMIT
"""

import inspect
import json
import sys
from pathlib import Path

import numpy as np
import typer
from typer.testing import CliRunner

import curvecast as cc
from curvecast.cli.app import app

COMMANDS = {
    "forecast": "forecast {folder}/rows.npz --sizes 40,100,600 --goal 0.4 --check",
    "compare": "compare {folder}/rows.npz --features raw --features random:tanh:5 --sizes 40,600"
    " --goal 0.4",
    "solve": "solve {folder}/spectrum.json --sizes 10,100 --lam 0.1 --loss logistic",
    "solve_npz": "solve {folder}/spectrum.npz --sizes 10,100 --lam 0.1 --noise 0.2",
}


def rows():
    rng = np.random.RandomState(0)  # Its stream is frozen, unlike a Generator's.
    X = rng.standard_normal((200, 16)) / np.sqrt(np.arange(1, 17))
    return X, X @ rng.standard_normal(16) + 0.5 * rng.standard_normal(200)


def model():
    return cc.Spectrum.power_law(60, decay=1.2, target_decay=1.6)


def public_callables():
    for space, prefix in ((cc, ""), (cc.features, "features.")):
        for name in space.__all__:
            thing = getattr(space, name)
            if not callable(thing) or (inspect.isclass(thing) and issubclass(thing, Exception)):
                continue
            yield prefix + name, thing
            for member in dir(thing) if inspect.isclass(thing) else ():
                method = getattr(thing, member)
                is_ours = str(getattr(method, "__module__", "")).startswith("curvecast")
                if is_ours and callable(method) and not member.startswith("_"):
                    yield f"{prefix}{name}.{member}", method


def default_of(parameter):
    if parameter.default is parameter.empty:
        return None
    return getattr(parameter.default, "__name__", repr(parameter.default))


def signatures():
    return {
        name: [
            [each.name, each.kind.name, default_of(each)]
            for each in inspect.signature(thing).parameters.values()
        ]
        for name, thing in public_callables()
    }


def flags():
    return {
        name: {
            spelling: repr(parameter.default)
            for parameter in command.params
            for spelling in (*parameter.opts, *parameter.secondary_opts)
        }
        for name, command in typer.main.get_command(app).commands.items()
    }


def printed_json(name, folder):
    words = [word.format(folder=folder) for word in COMMANDS[name].split()]
    return json.loads(CliRunner().invoke(app, [*words, "--json"]).stdout)


def exact_results():
    """Those of equations with one solution."""
    X, y = rows()
    sizes = [20, 90]
    network = cc.RandomFeatureModel(30, 45, "tanh")
    return {
        "ridge": cc.solve(model(), sizes, lam=0.1, noise=0.1),
        "logistic": cc.solve(model(), sizes, lam=0.1, loss="logistic", teacher="logit"),
        "max-margin": cc.solve(model(), sizes, lam=0, loss="hinge"),
        "lasso": cc.solve(model(), sizes, lam=0, l1=0.3, noise=0.1),
        "intercept": cc.solve(model(), sizes, lam=1, loss="hinge", threshold=1, intercept=True),
        "ensemble": cc.solve(network, sizes, lam=0.1, ensemble=3),
        "bayes": cc.bayes_error(cc.Spectrum.random_teacher(np.eye(30)), sizes, teacher="sign"),
        "flow": cc.gradient_flow(model(), 40, [1, 100], noise=0.1),
        "spectral": cc.forecast(X, y, [60, 150], lam=1, method="spectral"),
    }


def approximate_results():
    """Forecasts inside the pilot, whose shortcuts may change."""
    X, y = rows()
    thirds = np.digitize(y, np.quantile(y, [1 / 3, 2 / 3]))
    return {
        "ridge": cc.forecast(X, y, [60, 150], method="rowwise"),
        "two classes": cc.forecast(X, y > 0, [60, 150], lam=1),
        "three classes": cc.forecast(
            X, thirds, [60, 150], lam=1, task="classification", loss="square"
        ),
    }


def errors(results):
    return {name: result.test_error.tolist() for name, result in results.items()}


def write(folder):
    X, y = rows()
    np.savez_compressed(folder / "rows.npz", X=X.astype(np.float16), y=y.astype(np.float16))
    np.savez(folder / "spectrum.npz", format=1, covariance=[[2, 1], [1, 2]], cross=[1, 0], rho=1)
    levels = {"eigenvalues": [1, 0.1], "cross": [0.8, 0.1], "rho": 1, "multiplicities": [2, 30]}
    (folder / "spectrum.json").write_text(json.dumps({"format": 1, **levels}) + "\n")
    records = {name: printed_json(name, folder) for name in COMMANDS}
    records["signatures"] = signatures()
    records["flags"] = flags()
    records["errors"] = {
        "exact": errors(exact_results()),
        "approximate": errors(approximate_results()),
    }
    for name, value in records.items():
        (folder / f"{name}.json").write_text(json.dumps(value) + "\n")


if __name__ == "__main__":
    write(Path(sys.argv[1]))
