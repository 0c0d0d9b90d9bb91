"""A file as a linear model gets it: through `cc.read` and `cc.TableEncoder`."""

from types import SimpleNamespace

import pandas as pd

import curvecast as cc


def encoder_for(rows, scale=True):
    return cc.TableEncoder(
        drop=rows.drop, categorical=rows.categorical, missing=rows.missing, scale=scale
    )


def prepare(path, scale=True, **arguments):
    """An array stays as it is. The notes are the reader's, and then the encoder's."""
    rows = cc.read(path, **arguments)
    data = SimpleNamespace(
        rows=rows, X=rows.X, y=rows.y, unlabelled=rows.unlabelled, notes=rows.origin.notes
    )
    if isinstance(rows.X, pd.DataFrame):
        data.encoder = encoder_for(rows, scale)
        data.X = data.encoder.fit_transform(rows.X)
        data.notes += data.encoder.notes_
        if rows.unlabelled is not None:
            data.unlabelled = data.encoder.transform(rows.unlabelled)
    return data
