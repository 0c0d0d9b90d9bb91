"""curvecast forecast"""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import curvecast as cc
from curvecast.cli import feature_maps, options
from curvecast.cli.checking import train_along
from curvecast.cli.terminal import plain_messages, print_json, say, show
from curvecast.io.output import check_outputs, write_csv, write_plot
from curvecast.progress import progress_bar


def forecast(
    file: Annotated[Path, Argument(help="A table (CSV) or an .npz archive with X and y.")],
    target: options.Target = None,
    drop: options.Drop = None,
    drop_duplicates: options.DropDuplicates = False,
    sizes: options.Sizes = None,
    goal: options.Goal = None,
    task: options.Task = "auto",
    loss: options.Loss = "auto",
    lam: options.Lam = "best",
    metric: options.Metric = "auto",
    unlabelled: Annotated[Path | None, Option(help="A file of more rows, without labels.")] = None,
    features: Annotated[str, Option(help=feature_maps.HELP)] = "raw",
    method: options.Method = "auto",
    seed: options.Seed = 0,
    check: options.Check = False,
    as_json: options.Json = False,
    csv: options.Csv = None,
    plot: options.Plot = None,
) -> None:
    """Forecast the learning curve of a linear model on a data file."""
    from curvecast.io.dataset import read_dataset
    from curvecast.report.advice import heading, recommendation
    from curvecast.report.records import forecast_record, points
    from curvecast.report.tables import forecast_table

    with plain_messages():
        check_outputs(csv=csv, plot=plot, inputs=[file, unlabelled])
        settings: dict[str, Any] = {"task": task, "loss": loss, "metric": metric, "method": method}
        settings |= {
            "sizes": options.parse_sizes(sizes),
            "lam": options.parse_lam(lam),
            "seed": seed,
        }
        level, mapping = options.parse_goal(goal), feature_maps.MapChoice.parse(features, seed)
        data = read_dataset(
            file,
            target=target,
            drop=drop or (),
            unlabelled=unlabelled,
            drop_duplicates=drop_duplicates,
            scale=not mapping.takes_pixels,
        )
        data = mapping.applied(data)
        for note in data.notes:
            say(note, aside=as_json)
        with progress_bar("Forecasting") as progress:
            settings |= {"unlabelled": data.unlabelled, "progress": progress}
            plan = None if level is None else cc.samples_needed(data.X, data.y, level, **settings)
            curve = plan.curve if plan else cc.forecast(data.X, data.y, **settings)
        measured = train_along(curve, data.X, data.y, seed) if check else None
        if as_json:
            print_json(forecast_record(curve, measured, plan, data.X.shape))
        else:
            say(heading(curve))
            show(forecast_table(curve, measured))
            say(recommendation(curve, len(data.y)))
            if plan:
                say(str(plan))
        if csv:
            write_csv(csv, points(curve, measured))
        if plot:
            from curvecast.report.figures import curve_figure

            write_plot(plot, curve_figure(curve, measured, f"{data.target} in {file.name}", plan))
