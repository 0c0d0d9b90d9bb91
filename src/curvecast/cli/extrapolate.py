"""curvecast extrapolate"""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import curvecast as cc
from curvecast.cli.flags import Cost, Goal, Layout, Sizes, parse_sizes, with_groups
from curvecast.cli.outputs import Outputs, Report
from curvecast.cli.terminal import command_line, plain_messages, print_notes


@with_groups
def extrapolate(
    file: Annotated[Path, Argument(help="A table of training sizes, n, and what each gave.")],
    *,
    sizes: Sizes = None,
    goal: Goal = None,
    cost: Cost = None,
    scoring: Annotated[
        str | None, Option(help="What the values are, as in accuracy; else by their column's name.")
    ] = None,
    target: Annotated[
        str | None, Option(help="The column of values, if there are several.")
    ] = None,
    outputs: Outputs,
    report: Report = None,
    layout: Layout,
) -> None:
    """Carry on a learning curve that you measured at three sizes or more."""
    with plain_messages():
        outputs.check([file], report)
        table = cc.read_scores(file, **asdict(layout))
        forecaster = cc.Forecaster.from_scores(table, target, scoring)
        print_notes(forecaster.notes, {}, aside=outputs.as_json)
        n = parse_sizes(sizes)
        if report:
            result = forecaster.report(report, goal, cost, sizes=n, command=command_line())
        else:
            result = forecaster.answer(goal, sizes=n, cost=cost)
        outputs.give(result)
