"""curvecast forecast"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import curvecast as cc
from curvecast.cli import options
from curvecast.cli.terminal import plain_messages, print_json, progress_bar, say, show
from curvecast.io.output import check_outputs, write_csv, write_plot


def forecast(
    file: Annotated[Path, Argument(help="A table (CSV) or an .npz archive with X and y.")],
    target: Annotated[str | None, Option(help="The column to predict; else the last.")] = None,
    drop: Annotated[list[str] | None, Option(help="A column to leave out. Repeatable.")] = None,
    drop_duplicates: Annotated[bool, Option("--drop-duplicates")] = False,
    sizes: Annotated[str | None, Option(help="Training sizes, as in 100,1000.")] = None,
    task: Annotated[str, Option(help="regression, classification or auto.")] = "auto",
    loss: Annotated[str, Option(help=options.LOSSES_HELP)] = "auto",
    lam: Annotated[str, Option(help=options.LAM_HELP)] = "best",
    metric: options.Metric = "auto",
    check: Annotated[bool, Option("--check", help="Also train, to compare.")] = False,
    as_json: options.Json = False,
    csv: options.Csv = None,
    plot: options.Plot = None,
) -> None:
    """Forecast the learning curve of a linear model on a data file."""
    from curvecast.io.dataset import read_dataset
    from curvecast.report.records import curve_record, points
    from curvecast.report.tables import forecast_table

    with plain_messages():
        check_outputs(csv=csv, plot=plot, inputs=[file])
        n = None if sizes is None else options.parse_sizes(sizes)
        penalty = options.parse_lam(lam)
        data = read_dataset(file, target=target, drop=drop or (), drop_duplicates=drop_duplicates)
        for note in data.notes:
            say(note, aside=as_json)
        curve = cc.forecast(data.X, data.y, n, task=task, loss=loss, lam=penalty, metric=metric)
        measured, inside = None, curve.n < len(data.X)
        if check and inside.any():
            with progress_bar("Training") as progress:
                measured = cc.measure(
                    data.X,
                    data.y,
                    curve.n[inside],
                    lam=curve.lam[inside],
                    task=curve.task,
                    loss=loss,
                    metric=metric,
                    progress=progress,
                )
        if as_json:
            print_json(curve_record(curve, measured, rows=len(data.X), features=data.X.shape[1]))
        else:
            show(forecast_table(curve, measured))
        if csv:
            write_csv(csv, points(curve, measured))
        if plot:
            from curvecast.report.figures import curve_figure

            write_plot(plot, curve_figure(curve, measured, f"{data.target} in {file.name}"))
