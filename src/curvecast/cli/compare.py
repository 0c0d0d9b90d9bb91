"""curvecast compare"""

from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import curvecast as cc
from curvecast.cli import feature_maps, options
from curvecast.cli.checking import train_along
from curvecast.cli.flags import Outputs, Question, Reading, with_groups
from curvecast.cli.reporting import section, write_report
from curvecast.cli.terminal import plain_messages, print_json, say, show
from curvecast.errors import InputError
from curvecast.io.output import check_outputs, write_csv, write_plot
from curvecast.progress import progress_bar

if TYPE_CHECKING:
    from curvecast.io.labelled import LabelledFile


@with_groups
def compare(
    files: Annotated[list[Path], Argument(help="Files with the same rows and labels.")],
    *,
    question: Question,
    unlabelled: Annotated[
        list[Path] | None, Option(help="More rows without labels: once for each file, in order.")
    ] = None,
    features: Annotated[list[str] | None, Option(help=f"{feature_maps.HELP} Repeatable.")] = None,
    outputs: Outputs,
    reading: Reading,
) -> None:
    """Compare feature sets: which wins at which number of labels."""
    from curvecast.report.advice import heading
    from curvecast.report.records import comparison_points, comparison_record
    from curvecast.report.tables import comparison_table

    with plain_messages() as warnings:
        inputs = [*files, reading.labels, *(unlabelled or ())]
        check_outputs(inputs, outputs.plot, outputs.csv, outputs.report)
        arguments = question.arguments()
        goal = options.parse_goal(question.goal)
        seed = question.seed
        maps = {text: feature_maps.MapChoice.parse(text, seed) for text in features or ["raw"]}
        with progress_bar("Reading"):
            sets = _read_sets(reading, files, unlabelled, maps)
        for name, data in sets.items():
            for note in data.notes:
                say(f"{name}: {note}", aside=outputs.as_json)
        # The sets share their labels, so the last speaks for all.
        *_, last = sets
        y = sets[last].y
        title = sets[last].title
        with progress_bar("Forecasting") as progress:
            result = cc.compare(
                {name: each.X for name, each in sets.items()},
                y,
                goal=goal,
                unlabelled={name: each.unlabelled for name, each in sets.items()},
                progress=progress,
                **arguments,
            )
        measured = {
            name: train_along(curve, sets[name].X, y, seed) if question.check else None
            for name, curve in result.curves.items()
        }
        if outputs.as_json:
            shapes = {name: each.X.shape for name, each in sets.items()}
            print_json(comparison_record(result, measured, shapes))
        else:
            say(heading(result.curves[last]))
            show(comparison_table(result, measured))
            say("\n".join(result.verdicts()))
        if outputs.csv:
            write_csv(outputs.csv, comparison_points(result, measured))
        if outputs.plot:
            from curvecast.report.figures import comparison_figure

            write_plot(outputs.plot, comparison_figure(result, measured, title))
        if outputs.report:
            sections = [
                section(name, sets[name], curve, measured[name], result.plans.get(name), seed)
                for name, curve in result.curves.items()
            ]
            write_report(outputs.report, title, sections, result, warnings)


def _read_sets(
    reading: Reading,
    files: list[Path],
    unlabelled: list[Path] | None,
    maps: dict[str, feature_maps.MapChoice],
) -> "dict[str, LabelledFile]":
    """Each file under each map."""
    from curvecast.io.duplicates import without_duplicates

    extras: list[Path | None] = [*unlabelled] if unlabelled else [None] * len(files)
    if len(extras) != len(files):
        raise InputError(f"Give --unlabelled once for each of the {len(files)} files, or never.")
    sets = {}
    # Each file is read once for all maps. Its flags hold lists, which cannot be a key.
    read = cache(partial(Reading.read, reading))
    for stem, file, extra in zip(_names(files), files, extras, strict=True):
        for text, mapping in maps.items():
            if len(maps) == 1:
                name = stem
            elif len(files) == 1:
                name = text
            else:
                name = f"{stem}, {text}"
            sets[name] = mapping.applied(read(file, extra, scale=not mapping.takes_pixels))
    _require_same_labels(sets)
    if reading.drop_duplicates:
        return dict(zip(sets, without_duplicates(list(sets.values())), strict=True))
    return sets


def _names(files: list[Path]) -> list[str]:
    """The shortest that tell the files apart."""
    for names in ([f.stem for f in files], [f.name for f in files], [str(f) for f in files]):
        if len(set(names)) == len(files):
            return names
    raise InputError("A file is named twice. Give each once.")


def _require_same_labels(sets: "dict[str, LabelledFile]") -> None:
    (first, reference), *others = sets.items()
    remedy = "The files must hold the same samples, in the same order."
    for name, data in others:
        if len(data.y) != len(reference.y):
            raise InputError(
                f"{first} has {len(reference.y):,} labelled rows, but {name} has "
                f"{len(data.y):,}. {remedy}"
            )
        pairs = zip(reference.y.tolist(), data.y.tolist(), strict=True)
        for number, (one, other) in enumerate(pairs, start=1):
            if not _is_same_label(one, other):
                raise InputError(
                    f"Label {number:,} is {one!r} in {first}, but {other!r} in {name}. {remedy}"
                )


def _is_same_label(one: object, other: object) -> bool:
    if isinstance(one, float) and isinstance(other, float):
        # One file may hold the labels in single precision.
        return abs(one - other) <= 1e-6 * abs(one)
    return one == other
