"""Tables of the forecasts beyond a pilot."""

from collections.abc import Iterator

import pandas as pd

from benchmarks.corpus.given_scores import LEARNER
from benchmarks.corpus.trials import PILOT
from benchmarks.timing import print_table

_KINDS = {"more": "further wide sets"}


def print_accuracy(points: pd.DataFrame) -> None:
    """`points` has the fields of a `Point`, and the `FORECASTS`."""
    header = ["", "sets", "miss", "median", "pow3's", "median", "band covers", "band width"]
    rows = [[name, *_accuracy(chosen)] for name, chosen in _cuts(points) if len(chosen)]
    print_table("Forecasts, with each source left out of the fit in turn", header, rows)


def print_gains(points: pd.DataFrame) -> None:
    known = points[points.true_gain.notna()]
    rows = []
    for (learner, kind), chosen in known.groupby(["learner", "kind"]):
        covers = chosen.true_gain.between(chosen.gain_low, chosen.gain_high).mean()
        width = ((chosen.gain_high - chosen.gain_low) / (chosen.high - chosen.low)).median()
        rows.append([learner, kind, f"{covers:.0%}", f"{width:.2f}"])
    header = ["learner", "data", "band covers", "its width over the level's"]
    print_table("The gain from 270 rows to 1,000, 3,000 and 10,000", header, rows)


def print_floors(points: pd.DataFrame) -> None:
    known = points[points.floor.notna()]
    largest = known[known.n == known.groupby(["data_set", "labelled"]).n.transform("max")]
    rows = [
        [f"{labelled:,}", len(own), int((own.floor > own.truth).sum())]
        for labelled, own in largest.groupby("labelled")
    ]
    print_table(
        "Proved floors", ["labels", "pilots", "above the error that training reached"], rows
    )


def _cuts(points: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    best = points[points.lam.isna() & (points.n > points.labelled)]
    default = best[best.learner == "default"]
    for (labelled, n, kind), chosen in default.groupby(["labelled", "n", "kind"]):
        yield f"{labelled:,} to {n:,}, {_KINDS.get(kind, kind)}", chosen
    for (lam, kind), chosen in points[points.lam.notna()].groupby(["lam", "kind"]):
        yield f"300 to 3,000 at lam={lam}, {kind}", chosen
    for (kind, labelled, n), chosen in best[best.learner == LEARNER].groupby(
        ["kind", "labelled", "n"]
    ):
        yield f"{labelled:,} to {n:,}, {LEARNER} at {kind}", chosen
    yield (
        "300 to 3,000, softmax on the corpus",
        default[
            (default.part == "many_classes")
            & (default.labelled == PILOT)
            & (default.n == 10 * PILOT)
            & default.kind.isin(["narrow", "wide"])
        ],
    )
    narrow = default[
        (default.kind == "narrow") & (default.labelled == PILOT) & (default.n == 10 * PILOT)
    ]
    yield "300 to 3,000, narrow, without softmax", narrow[narrow.part != "many_classes"]
    others = best[(best.learner != "default") & (best.labelled == PILOT)]
    for learner, chosen in others.groupby("learner"):
        if learner == "groups":
            yield "300 to 650 and 3,000, in groups", chosen
        else:
            for n, at_size in chosen[chosen.n >= 10 * PILOT].groupby("n"):
                yield f"300 to {n:,}, {learner}", at_size


def _accuracy(chosen: pd.DataFrame) -> list[str]:
    truth = chosen.truth
    misses = [(chosen[column] / truth - 1).abs() for column in ("error", "pow3")]
    figures = [figure for miss in misses for figure in (miss.mean(), miss.median())]
    figures.append(truth.between(chosen.low, chosen.high).mean())
    figures.append(((chosen.high - chosen.low) / truth).median())
    shares = ["" if pd.isna(figure) else f"{figure:.1%}" for figure in figures]
    return [str(chosen.data_set.nunique()), *shares]
