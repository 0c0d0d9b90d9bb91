"""curvecast forecast"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import curvecast as cc
from curvecast.cli import feature_maps, options
from curvecast.cli.checking import train_along
from curvecast.cli.flags import Outputs, Question, Reading, with_groups
from curvecast.cli.reporting import section, write_report
from curvecast.cli.terminal import plain_messages, print_json, say, show
from curvecast.io.output import check_outputs, write_csv, write_plot
from curvecast.progress import progress_bar


@with_groups
def forecast(
    file: Annotated[Path, Argument(help="A table, an array, a folder, or - for standard input.")],
    *,
    question: Question,
    unlabelled: Annotated[Path | None, Option(help="A file of more rows, without labels.")] = None,
    features: Annotated[str, Option(help=feature_maps.HELP)] = "raw",
    outputs: Outputs,
    reading: Reading,
) -> None:
    """Forecast the learning curve of a linear model on a data file."""
    from curvecast.io.duplicates import without_duplicates
    from curvecast.report.advice import heading, recommendation
    from curvecast.report.records import forecast_record, points
    from curvecast.report.tables import forecast_table

    with plain_messages() as warnings:
        check_outputs([file, reading.labels, unlabelled], outputs.plot, outputs.csv, outputs.report)
        arguments = question.arguments()
        goal = options.parse_goal(question.goal)
        mapping = feature_maps.MapChoice.parse(features, question.seed)
        with progress_bar("Reading"):
            data = reading.read(file, unlabelled, scale=not mapping.takes_pixels)
            if reading.drop_duplicates:
                (data,) = without_duplicates([data])
            data = mapping.applied(data)
        for note in data.notes:
            say(note, aside=outputs.as_json)
        with progress_bar("Forecasting") as progress:
            arguments |= {"unlabelled": data.unlabelled, "progress": progress}
            plan = None if goal is None else cc.samples_needed(data.X, data.y, goal, **arguments)
            curve = plan.curve if plan else cc.forecast(data.X, data.y, **arguments)
        measured = train_along(curve, data.X, data.y, question.seed) if question.check else None
        if outputs.as_json:
            print_json(forecast_record(curve, measured, plan, data.X.shape))
        else:
            say(heading(curve))
            show(forecast_table(curve, measured))
            say(recommendation(curve, len(data.y)))
            if plan:
                say(str(plan))
        title = data.title if str(file) == "-" else f"{data.title} from {file.name}"
        if outputs.csv:
            write_csv(outputs.csv, points(curve, measured))
        if outputs.plot:
            from curvecast.report.figures import curve_figure

            write_plot(outputs.plot, curve_figure(curve, measured, title, plan))
        if outputs.report:
            only = section("Forecast", data, curve, measured, plan, question.seed)
            write_report(outputs.report, title, [only], None, warnings)
