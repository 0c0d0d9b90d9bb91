"""curvecast next"""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import curvecast as cc
from curvecast.cli.flags import FEATURES_HELP, MODEL_HELP, Model, Reading, with_groups
from curvecast.cli.outputs import Outputs
from curvecast.cli.terminal import plain_messages, print_notes, say, waiting


@with_groups
def next_rows(
    file: Annotated[Path, Argument(help="The labelled rows, and perhaps rows without a label.")],
    *,
    count: Annotated[int, Option(help="How many rows to label.")],
    csv: Annotated[Path, Option(help="Write them to this CSV file, with an empty label.")],
    unlabelled: Annotated[Path | None, Option(help="A file of more rows, without labels.")] = None,
    model_name: Annotated[str | None, Option("--model", help=MODEL_HELP)] = None,
    model: Model,
    features: Annotated[str | None, Option(help=FEATURES_HELP)] = None,
    reading: Reading,
) -> None:
    """Choose the rows to label next."""
    with plain_messages():
        Outputs(csv=csv).check([file, reading.labels, unlabelled])
        options = model.options()
        with waiting("Reading"):
            rows = cc.read(file, unlabelled=unlabelled, **asdict(reading))
        batch = cc.next_rows(
            rows, count=count, estimator=model_name, feature_map=features, **options
        )
        batch.save(csv)
        print_notes(batch.notes, {}, aside=False)
        say()
        for sentence in batch.sentences():
            say(sentence)
