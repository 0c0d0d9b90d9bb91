"""curvecast solve"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import curvecast as cc
from curvecast.cli import options
from curvecast.cli.terminal import plain_messages, print_json, say
from curvecast.io.output import check_outputs, write_csv, write_plot


def solve(
    file: Annotated[Path, Argument(help="A .json or .npz file with eigenvalues, cross and rho.")],
    sizes: Annotated[str, Option(help=options.SIZES_HELP)],
    lam: Annotated[str, Option(help=options.LAM_HELP)],
    loss: Annotated[str, Option(help=options.LOSSES_HELP)] = "square",
    teacher: Annotated[str, Option(help="linear, sign, logit or auto.")] = "auto",
    noise: Annotated[float, Option(help="The variance of the label noise.")] = 0.0,
    threshold: Annotated[float, Option(help="Taken off the field: unbalances classes.")] = 0.0,
    l1: Annotated[float, Option("--l1", help="The lasso's strength.")] = 0.0,
    intercept: Annotated[bool, Option("--intercept", help="Fit an unpenalised offset.")] = False,
    metric: options.MetricName = "auto",
    as_json: options.Json = False,
    csv: options.Csv = None,
    plot: options.Plot = None,
) -> None:
    """Solve for the exact learning curve of a Gaussian model of the data."""
    from curvecast.cli.printing import print_sheet
    from curvecast.io.spectrum_file import read_spectrum_file
    from curvecast.report.sheets import solved_sheet
    from curvecast.results.records import curve_record, points

    with plain_messages():
        check_outputs([file], plot, csv)
        n = options.parse_sizes(sizes) or []
        penalty = options.parse_lam(lam)
        moments = read_spectrum_file(file)
        build = cc.Spectrum.from_covariances if "covariance" in moments else cc.Spectrum
        model = build(**moments)
        curve = cc.solve(
            model,
            n,
            lam=penalty,
            loss=loss,
            teacher=teacher,
            noise=noise,
            threshold=threshold,
            l1=l1,
            intercept=intercept,
            metric=metric,
        )
        if as_json:
            print_json(curve_record(curve) | {"features": round(model.multiplicities.sum())})
        else:
            say(
                f"{model}\n{curve.task.capitalize()}, {curve.loss} loss. Errors are {curve.metric}."
            )
            print_sheet(solved_sheet(curve))
        if csv:
            write_csv(csv, points(curve))
        if plot:
            from curvecast.report.figures import curve_figure

            write_plot(plot, curve_figure(curve, None, f"{file.name}: {curve.loss} loss"))
