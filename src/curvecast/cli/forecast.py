"""curvecast forecast"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from curvecast.cli import feature_maps, options
from curvecast.cli.flags import Outputs, Reading, with_groups
from curvecast.cli.question import Question
from curvecast.cli.terminal import plain_messages, print_json, say
from curvecast.io.output import check_outputs, write_csv, write_plot
from curvecast.progress import progress_bar

if TYPE_CHECKING:
    from curvecast.cli.feature_set import FeatureSet
    from curvecast.cli.finding import Finding


@with_groups
def forecast(
    file: Annotated[Path, Argument(help="A table, an array, a folder, or - for standard input.")],
    *,
    question: Question,
    test: Annotated[Path | None, Option(help="A file of labelled rows to score on.")] = None,
    unlabelled: Annotated[Path | None, Option(help="A file of more rows, without labels.")] = None,
    features: Annotated[str, Option(help=feature_maps.HELP)] = "raw",
    outputs: Outputs,
    reading: Reading,
) -> None:
    """Forecast a model's learning curve on a data file, and the labels that a goal needs."""
    from curvecast.cli.finding import answer_record
    from curvecast.cli.printing import print_answer, print_forecast
    from curvecast.results.curve_words import outlook
    from curvecast.results.plan_words import plan_answer
    from curvecast.results.records import curve_record, plan_record, points

    with plain_messages() as warnings:
        inputs = [file, reading.labels, unlabelled, test]
        check_outputs(inputs, outputs.plot, outputs.csv, outputs.report)
        question.refuse_what_cannot_work(
            has_group=reading.group is not None, has_unlabelled=unlabelled is not None
        )
        mapping = feature_maps.MapChoice.parse(features, question.seed)
        with progress_bar("Reading"):
            rows = _read(file, reading, unlabelled, test, mapping)
        for note in rows.data.notes:
            say(note, aside=outputs.as_json)

        finding = _find(rows, question).completed(question)
        curve = finding.curve
        plan = finding.plan
        measured = finding.measured
        answer = plan_answer(plan, question.price) if plan else outlook(curve)
        answer = answer.with_cautions(finding.advice())
        if outputs.as_json:
            record = plan_record(plan, measured) if plan else curve_record(curve, measured)
            print_json(finding.added_to(record, question.price) | answer_record(answer))
        else:
            print_answer(answer)
            print_forecast(curve, measured, plan, question.price)

        title = rows.data.title if str(file) == "-" else f"{rows.data.title} from {file.name}"
        if outputs.csv:
            write_csv(outputs.csv, points(curve, measured))
        if outputs.plot:
            from curvecast.report.figures import curve_figure

            write_plot(outputs.plot, curve_figure(curve, measured, title, plan))
        if outputs.report:
            from curvecast.cli.reporting import write_report

            findings = {"Forecast": finding}
            write_report(
                outputs.report,
                title,
                answer,
                findings,
                question,
                comparison=None,
                warnings=warnings,
            )


def _read(
    file: Path,
    reading: Reading,
    unlabelled: Path | None,
    test: Path | None,
    mapping: feature_maps.MapChoice,
) -> "FeatureSet":
    from curvecast.cli.feature_set import FeatureSet, without_duplicates

    rows = FeatureSet.read(file, reading, unlabelled, test, scale=not mapping.takes_pixels)
    if reading.drop_duplicates:
        (rows,) = without_duplicates([rows])
    return rows.mapped(mapping)


def _find(rows: "FeatureSet", question: Question) -> "Finding":
    from curvecast.cli.finding import Finding
    from curvecast.forecasting.forecast import forecast_of
    from curvecast.forecasting.planning import plan_of
    from curvecast.learners.problem import as_problem

    sizes = options.parse_sizes(question.sizes)
    goal = question.goal_value
    with progress_bar("Forecasting") as progress:
        problem = as_problem(rows.data.X, rows.data.y, question.row_options(rows.data))
        if goal is None:
            curve, forecaster = forecast_of(problem, sizes, question.penalty, progress)
            return Finding(rows, curve, None, forecaster, None)
        plan, planner = plan_of(problem, goal, sizes, question.penalty, progress)
        return Finding(rows, plan.curve, plan, planner.forecaster, planner)
