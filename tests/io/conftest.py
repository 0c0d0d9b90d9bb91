import json

import pandas as pd
import pytest

import curvecast as cc


@pytest.fixture
def write(tmp_path):
    """Save a text, or else records or a frame in the format of the name's suffix."""

    def write(name, content):
        path = tmp_path / name
        if isinstance(content, str):
            path.write_text(content, encoding="utf-8")
        elif path.suffix == ".json":
            path.write_text(json.dumps(content))
        elif path.suffix == ".jsonl":
            path.write_text("\n".join(map(json.dumps, content)))
        elif path.suffix == ".csv":
            pd.DataFrame(content).to_csv(path, index=False)
        else:
            getattr(pd.DataFrame(content), f"to_{path.suffix[1:]}")(path)
        return path

    return write


@pytest.fixture
def read_twice(write):
    """Read it, and require that the report's script would get the same rows."""

    def read_twice(name, content, **arguments):
        rows = cc.read(write(name, content), **arguments)
        again = cc.read(rows.origin.path, **rows.origin.arguments)
        pd.testing.assert_frame_equal(again.X, rows.X)
        pd.testing.assert_frame_equal(pd.DataFrame(again.y), pd.DataFrame(rows.y))
        assert again.drop == rows.drop
        return rows

    return read_twice
