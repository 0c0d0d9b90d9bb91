"""curvecast compare"""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import curvecast as cc
from curvecast.cli.flags import FEATURES_HELP, MODEL_HELP, Model, Question, Reading, with_groups
from curvecast.cli.outputs import Columns, Outputs, Report
from curvecast.cli.terminal import command_line, plain_messages, print_notes, waiting


@with_groups
def compare(
    files: Annotated[list[Path], Argument(help="Files with the same rows and labels.")],
    *,
    question: Question,
    models: Annotated[list[str] | None, Option("--model", help=f"{MODEL_HELP} Repeatable.")] = None,
    model: Model,
    test: Annotated[
        list[Path] | None, Option(help="Labelled rows to score on: once for each file, in order.")
    ] = None,
    unlabelled: Annotated[
        list[Path] | None, Option(help="More rows without labels: once for each file, in order.")
    ] = None,
    features: Annotated[list[str] | None, Option(help=f"{FEATURES_HELP} Repeatable.")] = None,
    outputs: Outputs,
    report: Report = None,
    columns: Columns = False,
    reading: Reading,
) -> None:
    """Compare feature sets or models: which wins at which number of labels."""
    with plain_messages():
        outputs.check([*files, reading.labels, *(unlabelled or ()), *(test or ())], report)
        arguments = question.arguments() | model.options()
        with waiting("Reading"):
            by_file = _read(files, reading, test, unlabelled)
        maps: list[str | None] = [*dict.fromkeys(features)] if features else [None]
        sets = {
            _set_name(stem, feature_map, len(files), len(maps)): (rows, feature_map)
            for stem, rows in by_file.items()
            for feature_map in maps
        }
        result = cc.compare(
            {name: rows for name, (rows, _) in sets.items()},
            feature_map={name: feature_map for name, (_, feature_map) in sets.items()},
            models=models or None,
            goal=question.goal,
            report=report,
            command=command_line(),
            **arguments,
        )
        for name, curve in result.curves.items():
            roles = curve.roles if columns else {}
            print_notes(curve.notes, roles, aside=outputs.as_json, about=name)
        outputs.give(result)


def _read(
    files: list[Path], reading: Reading, test: list[Path] | None, unlabelled: list[Path] | None
) -> dict[str, Any]:
    """One file that holds the groups and the weights is enough."""
    names = _shortest_names(files)
    others = zip(
        _each("--test", test, files), _each("--unlabelled", unlabelled, files), strict=True
    )
    by_file = {}
    refusals = []
    for name, file, (tested, more) in zip(names, files, others, strict=True):
        try:
            by_file[name] = cc.read(file, test=tested, unlabelled=more, **asdict(reading))
        except cc.InputError as error:
            if reading.group is None and reading.weight is None:
                raise
            refusals.append(error)
            plain = asdict(replace(reading, group=None, weight=None))
            by_file[name] = cc.read(file, test=tested, unlabelled=more, **plain)
            if hasattr(by_file[name].X, "columns"):  # A table should have had them.
                raise
    if len(refusals) == len(files):
        raise refusals[0]
    return by_file


def _each(flag: str, paths: list[Path] | None, files: list[Path]) -> list[Path | None]:
    if paths and len(paths) != len(files):
        raise cc.InputError(f"Give {flag} once for each of the {len(files)} files, or never.")
    return [*paths] if paths else [None] * len(files)


def _shortest_names(files: list[Path]) -> list[str]:
    for names in ([f.stem for f in files], [f.name for f in files], [str(f) for f in files]):
        if len(set(names)) == len(files):
            return names
    raise cc.InputError("A file is named twice. Give each once.")


def _set_name(stem: str, feature_map: str | None, files: int, maps: int) -> str:
    if maps == 1 or feature_map is None:
        return stem
    return feature_map if files == 1 else f"{stem}, {feature_map}"
