"""curvecast compare"""

from dataclasses import replace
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
    from curvecast.results.comparison import Comparison


@with_groups
def compare(
    files: Annotated[list[Path], Argument(help="Files with the same rows and labels.")],
    *,
    question: Question,
    test: Annotated[
        list[Path] | None, Option(help="Labelled rows to score on: once for each file, in order.")
    ] = None,
    unlabelled: Annotated[
        list[Path] | None, Option(help="More rows without labels: once for each file, in order.")
    ] = None,
    features: Annotated[list[str] | None, Option(help=f"{feature_maps.HELP} Repeatable.")] = None,
    outputs: Outputs,
    reading: Reading,
) -> None:
    """Compare feature sets: which wins at which number of labels."""
    from curvecast.cli.compared_sets import read_sets
    from curvecast.cli.finding import answer_record
    from curvecast.cli.printing import print_answer, print_sheet
    from curvecast.report.sheets import comparison_sheet
    from curvecast.results.comparison_words import comparison_answer
    from curvecast.results.records import comparison_points, comparison_record

    with plain_messages() as warnings:
        inputs = [*files, reading.labels, *(unlabelled or ()), *(test or ())]
        check_outputs(inputs, outputs.plot, outputs.csv, outputs.report)
        question.refuse_what_cannot_work(
            has_group=reading.group is not None, has_unlabelled=bool(unlabelled)
        )
        seed = question.seed
        maps = {text: feature_maps.MapChoice.parse(text, seed) for text in features or ["raw"]}
        with progress_bar("Reading"):
            sets = read_sets(reading, files, unlabelled, test, maps)
        for name, rows in sets.items():
            for note in rows.data.notes:
                say(f"{name}: {note}", aside=outputs.as_json)

        result, findings = _find(sets, question)
        measured = {name: each.measured for name, each in findings.items()}
        advice = [f"{name}: {line}" for name in sets for line in findings[name].advice()]
        answer = comparison_answer(result, question.price)
        # Advice on one set would interrupt the sentences about the winner.
        answer = answer.with_cautions(advice) if answer.is_bad_news else answer.followed_by(advice)
        if outputs.as_json:
            record = comparison_record(result, measured)
            for name, each in findings.items():
                record["curves"][name] = each.added_to(record["curves"][name], question.price)
            print_json(record | answer_record(answer))
        else:
            print_answer(answer)
            print_sheet(comparison_sheet(result, measured))

        *_, last = sets.values()
        title = last.data.title
        if outputs.csv:
            write_csv(outputs.csv, comparison_points(result, measured))
        if outputs.plot:
            from curvecast.report.figures import comparison_figure

            write_plot(outputs.plot, comparison_figure(result, measured, title))
        if outputs.report:
            from curvecast.cli.reporting import write_report

            write_report(
                outputs.report,
                title,
                answer,
                findings,
                question,
                comparison=result,
                warnings=warnings,
            )


def _find(
    sets: "dict[str, FeatureSet]", question: Question
) -> "tuple[Comparison, dict[str, Finding]]":
    from curvecast.cli.finding import Finding
    from curvecast.forecasting.comparing import comparison_of
    from curvecast.forecasting.named_warnings import named_warnings

    own = {name: question.row_options(rows.data) for name, rows in sets.items()}
    # The sets share their labels, weights and groups, so the last speaks for all.
    *_, last = sets
    shared = own[last].copy()
    if question.model is None:
        shared["unlabelled"] = {name: each["unlabelled"] for name, each in own.items()}
    if shared["test"] is not None:
        shared["test"] = ({name: each["test"][0] for name, each in own.items()}, shared["test"][1])
    with progress_bar("Forecasting") as progress:
        result, forecasters, planners = comparison_of(
            {name: rows.data.X for name, rows in sets.items()},
            sets[last].data.y,
            options.parse_sizes(question.sizes),
            question.goal_value,
            question.penalty,
            shared,
            progress,
        )
    findings = {}
    with named_warnings() as about:
        for name, curve in result.curves.items():
            plan = result.plans.get(name)
            bare = Finding(sets[name], curve, plan, forecasters[name], planners.get(name))
            with about(name):
                findings[name] = bare.completed(question)
    curves = {name: each.curve for name, each in findings.items()}
    plans = {name: each.plan for name, each in findings.items() if each.plan}
    return replace(result, curves=curves, plans=plans), findings
