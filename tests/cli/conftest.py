import json

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from curvecast.cli.app import app


@pytest.fixture
def run(tmp_path, monkeypatch, regression):
    monkeypatch.chdir(tmp_path)
    X, y = regression
    np.savez("data.npz", X=X, y=y)
    colour = np.where(X[:, 5] > 2, "red", "blue")
    pd.DataFrame({"price": y, "a": X[:, 0], "colour": colour}).to_csv("table.csv", index=False)
    spectrum = {"eigenvalues": [0.05], "cross": [0.05**0.5], "rho": 1, "multiplicities": [20]}
    (tmp_path / "model.json").write_text(json.dumps(spectrum))
    return lambda line: CliRunner().invoke(app, line.split() if isinstance(line, str) else line)
