"""curvecast forecast"""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import curvecast as cc
from curvecast.cli.flags import FEATURES_HELP, MODEL_HELP, Model, Question, Reading, with_groups
from curvecast.cli.outputs import Columns, Outputs, Report
from curvecast.cli.terminal import command_line, plain_messages, print_notes, waiting


@with_groups
def forecast(
    file: Annotated[Path, Argument(help="A table, an array, a folder, or - for standard input.")],
    *,
    question: Question,
    model_name: Annotated[str | None, Option("--model", help=MODEL_HELP)] = None,
    model: Model,
    test: Annotated[Path | None, Option(help="A file of labelled rows to score on.")] = None,
    unlabelled: Annotated[Path | None, Option(help="A file of more rows, without labels.")] = None,
    features: Annotated[str | None, Option(help=FEATURES_HELP)] = None,
    previous: Annotated[
        Path | None, Option(help="Last round's --json, to see how its forecast fared.")
    ] = None,
    outputs: Outputs,
    report: Report = None,
    columns: Columns = False,
    reading: Reading,
) -> None:
    """Forecast a model's learning curve on a data file, and the labels that a goal needs."""
    with plain_messages():
        outputs.check([file, reading.labels, unlabelled, test, previous], report)
        arguments = question.arguments()
        options = model.options()
        with waiting("Reading"):
            rows = cc.read(file, test=test, unlabelled=unlabelled, **asdict(reading))
        forecaster = cc.Forecaster(
            rows, previous=previous, estimator=model_name, feature_map=features, **options
        )
        print_notes(forecaster.notes, forecaster.roles if columns else {}, aside=outputs.as_json)
        if report:
            result = forecaster.report(report, question.goal, command=command_line(), **arguments)
        else:
            result = forecaster.answer(question.goal, **arguments)
        outputs.give(result)
