"""curvecast solve"""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import curvecast as cc
from curvecast.cli import flags
from curvecast.cli.outputs import Outputs
from curvecast.cli.terminal import plain_messages, say


@flags.with_groups
def solve(
    file: Annotated[Path, Argument(help="A .json or .npz file with eigenvalues, cross and rho.")],
    *,
    sizes: Annotated[str, Option(help=flags.SIZES_HELP)],
    lam: Annotated[str, Option(help=flags.LAM_HELP)],
    loss: Annotated[str, Option(help=flags.LOSSES_HELP)] = "square",
    teacher: Annotated[str, Option(help="linear, sign, logit or auto.")] = "auto",
    noise: Annotated[float, Option(help="The variance of the label noise.")] = 0.0,
    threshold: Annotated[float, Option(help="Taken off the field: unbalances classes.")] = 0.0,
    l1: flags.Lasso = 0.0,
    intercept: Annotated[bool, Option("--intercept", help="Fit an unpenalised offset.")] = False,
    metric: flags.MetricName = "auto",
    outputs: Outputs,
) -> None:
    """Solve for the exact learning curve of a Gaussian model of the data."""
    with plain_messages():
        outputs.check([file])
        n = flags.parse_sizes(sizes) or []
        penalty = flags.parse_lam(lam)
        model = cc.read_spectrum(file)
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
        if not outputs.as_json:
            say(
                f"{model}\n{curve.task.capitalize()}, {curve.loss} loss. Errors are {curve.metric}."
            )
        outputs.give(replace(curve, features=round(model.multiplicities.sum()), subject=file.name))
