"""What a release promises, and a script that writes it down.

With that release's source on the path: python tests/release/record.py tests/release/COMMIT
"""

import inspect
import json
import pickle
import sys
from dataclasses import fields, is_dataclass, replace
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
CUSTOM_OPTIONS = [
    ("loss", cc.CustomLoss),
    ("penalty", cc.CustomPenalty),
    ("teacher", cc.ClassChannel | cc.LabelChannel),
]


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
        "three classes": cc.forecast(X, thirds, [60, 150], lam=1, task="classification"),
    }


def errors(results):
    return {name: result.test_error.tolist() for name, result in results.items()}


def draw(rng):
    features = rng.standard_normal((50, 4))
    return features, features.sum(axis=1)


def probability(field):
    return 0.5 + 0.4 * np.tanh(field)


def label(field, noise):
    return np.tanh(field) + 0.1 * noise


def squares(label, score):
    return (label - score) ** 2 / 2


def squares_prox(label, score, step):
    return (score + step * label) / (1 + step)


def ridge_prox(weights, step):
    return weights / (1 + step)


def custom_parts():
    return {
        "custom_loss": cc.CustomLoss(squares, prox=squares_prox, task="classification"),
        "custom_penalty": cc.CustomPenalty(ridge_prox),
        "class_channel": cc.ClassChannel(probability),
        "label_channel": cc.LabelChannel(label),
    }


def distributions():
    """Each kind of student, teacher and metric. The release could not pickle a regression."""
    small = cc.Spectrum.power_law(6, decay=1.2, target_decay=1.6)
    correlated = cc.Spectrum.from_covariances(np.eye(3) + 0.5, [0.5, 0.0, -0.5], 1.0)
    parts = custom_parts()
    return {
        "distributions_max_margin": cc.distributions(small, 4, lam=0, loss="hinge"),
        "distributions_lasso": cc.distributions(
            small,
            20,
            lam=0.1,
            l1=0.2,
            loss="logistic",
            teacher="logit",
            threshold=0.3,
            intercept=True,
            metric="balanced_error",
        ),
        "distributions_custom": cc.distributions(
            correlated,
            20,
            lam=0.1,
            loss=parts["custom_loss"],
            teacher=parts["class_channel"],
            penalty=parts["custom_penalty"],
            metric="auc_error",
        ),
    }


def thinned(result):
    """With one quadrature node in 200, since all of them take a megabyte or two."""
    nodes = result._sample
    return replace(result, _sample=nodes._make(part[..., ::200].copy() for part in nodes))


def objects():
    X, y = rows()
    return {
        "forecast": cc.forecast(X, y, [50, 1000]),
        "solved": cc.solve(model(), [20, 90], lam=0, loss="hinge"),
        "plan": cc.samples_needed(X, y, 0.35),
        "comparison": cc.compare({"few": X[:, :6], "all": X}, y, [8, 50, 1000], goal=0.35),
        "flow": cc.gradient_flow(model(), 40, [1, 100]),
        "spectrum": model(),
        "spectrum_of_rows": cc.Spectrum.from_covariances(X.T @ X, X.T @ y, y @ y),
        "estimated_spectrum": cc.estimate_spectrum(draw, 8),
        "network": cc.RandomFeatureModel(30, 45, "tanh"),
        "random_features": cc.features.RandomFeatures(6).fit(X),
        "deep_features": cc.features.DeepRandomFeatures(6, depth=2).fit(X),
        "tangent_features": cc.features.TangentFeatures(2).fit(X),
        "deep_network": cc.RandomFeatureModel(8, (5, 6), "tanh"),
        **custom_parts(),
        **{name: thinned(each) for name, each in distributions().items()},
    }


def contents(thing):
    """What an object holds or does, in JSON's types."""
    if isinstance(thing, cc.Spectrum | cc.RandomFeatureModel):
        return cc.solve(thing, [20], lam=0.1).test_error.tolist()
    if isinstance(thing, cc.Distributions):
        scores = np.linspace(-2, 2, 8)
        densities = [
            density(scores, label=each).tolist()
            for density in (thing.test_density, thing.train_density)
            for each in (None, 1, -1)
        ]
        return [thing.n, thing.lam, repr(thing), thing.weights(2, seed=1).tolist(), densities]
    for option, kind in CUSTOM_OPTIONS:
        if isinstance(thing, kind):
            options = {"teacher": "sign", option: thing}
            return cc.solve(model(), [20], lam=0.1, **options).test_error.tolist()
    if hasattr(thing, "transform"):
        return thing.transform(rows()[0][:2]).tolist()
    if is_dataclass(thing):
        return {field.name: contents(getattr(thing, field.name)) for field in fields(thing)}
    if isinstance(thing, dict):
        return {key: contents(value) for key, value in thing.items()}
    if isinstance(thing, tuple):
        return [contents(each) for each in thing]
    return thing.tolist() if isinstance(thing, np.ndarray | np.generic) else thing


def write(folder):
    X, y = rows()
    np.savez_compressed(folder / "rows.npz", X=X.astype(np.float16), y=y.astype(np.float16))
    np.savez(folder / "spectrum.npz", format=1, covariance=[[2, 1], [1, 2]], cross=[1, 0], rho=1)
    levels = {"eigenvalues": [1, 0.1], "cross": [0.8, 0.1], "rho": 1, "multiplicities": [2, 30]}
    (folder / "spectrum.json").write_text(json.dumps({"format": 1, **levels}) + "\n")
    records = {name: printed_json(name, folder) for name in COMMANDS}
    made = objects()
    # Using an object fills its caches, and users pickle those too.
    records["contents"] = contents(made)
    for name, thing in made.items():
        (folder / f"{name}.pickle").write_bytes(pickle.dumps(thing))
    records["signatures"] = signatures()
    records["flags"] = flags()
    records["errors"] = {
        "exact": errors(exact_results()),
        "approximate": errors(approximate_results()),
    }
    for name, value in records.items():
        (folder / f"{name}.json").write_text(json.dumps(value) + "\n")


if __name__ == "__main__":
    # Pickles name a function by its module, which the tests know as `record`.
    import record

    record.write(Path(sys.argv[1]))
