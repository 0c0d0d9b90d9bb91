"""Exports of labelling tools, as plain tables with a row for each item.

Each function in `_EXPORTS` takes a file's columns, and gives None unless they are its tool's.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import pandas as pd

from curvecast.data.audit.tool_fields import tool_fields
from curvecast.data.tables.names import fold, listed
from curvecast.io.tables.table import Table
from curvecast.io.tables.tags import tags_of, unprinted

_LABEL_STUDIO_RESULT = r'\[?\{"?\'?(choices|taxonomy|rating|number|start|x|points)\b'
_DOCCANO_ANSWERS = ("label", "cats", "entities", "relations", "bbox", "segmentation")


class _Export(NamedTuple):
    frame: pd.DataFrame
    answers: list[str]
    """What the annotators gave, named as for --target."""
    envelope: str = ""
    """A pattern for the names of the tool's other columns."""


def unwrapped(table: Table) -> Table:
    """The table as it is, unless it is an export."""
    source = table.source
    for tool, unwrap in _EXPORTS:
        if (export := unwrap(table.frame)) is None:
            continue
        frame, answers, pattern = export
        flags = (*source.target, *source.drop, source.group, source.weight, source.key)
        named = {fold(name) for name in (*flags, *answers) if name}
        envelope = [n for n in frame if re.fullmatch(pattern, str(n)) and fold(str(n)) not in named]
        without = f", without {listed(envelope)}" if envelope else ""
        source.note(f"Read it as an export of {tool}{without}.")
        if len(frame) < table.rows:
            source.note(f"Merged {table.rows:,} annotations of {len(frame):,} items by vote.")
        lines = table.lines and [table.lines[row] for row in frame.index]
        frame = frame.drop(columns=envelope).reset_index(drop=True)
        return replace(table, frame=frame, lines=lines, answers=tuple(answers))
    return table


def _label_studio(frame: pd.DataFrame) -> _Export | None:
    data = {name: name.removeprefix("data.") for name in frame.filter(regex=r"^data\.").columns}
    if not data or "annotations" not in frame:
        return None
    tasks = []
    spellings: dict[str, str] = {}
    for annotations in frame["annotations"]:
        votes = defaultdict(list)
        for annotation in _records(annotations):
            for result in _records(annotation.get("result")):
                if result.get("from_name") and not annotation.get("was_cancelled"):
                    votes[_as_first_spelt(result["from_name"], spellings)].append(
                        result.get("value")
                    )
        tasks.append({question: _vote(values) for question, values in votes.items()})
    answers = pd.DataFrame(tasks) if any(tasks) else pd.DataFrame({"label": ""}, frame.index)
    items = frame[list(data)].rename(columns=data).drop(columns=answers.columns, errors="ignore")
    return _Export(items.join(answers), answers.columns.tolist())


def _label_studio_flat(frame: pd.DataFrame) -> _Export | None:
    """CSV and JSON-MIN have a row for each annotation, and do not say which columns are answers."""
    if not {"id", "annotator", "annotation_id"} <= set(frame):
        return None
    cells = frame.drop(columns=[*tool_fields(frame.columns), "history"], errors="ignore").map(str)
    differs = cells.groupby("id").nunique().max() > 1
    is_wrapped = cells.apply(lambda column: column.str.match(_LABEL_STUDIO_RESULT).any())
    answers = [name for name in differs.index if differs[name] or is_wrapped[name]]
    return _Export(_merged(frame, ["id"], answers), answers, "history")


def _doccano(frame: pd.DataFrame) -> _Export | None:
    answers = [name for name in _DOCCANO_ANSWERS if name in frame]
    if not (answers and {"id", "Comments"} <= set(frame) and {"text", "filename"} & set(frame)):
        return None
    # Its CSV joins labels by #. One that ends a cell is part of a name, as in C#.
    tags = frame[answers[0]].map(
        lambda cell: re.split("#(?=[^#])", cell) if isinstance(unprinted(cell), str) else cell
    )
    voted = [_vote([cell]) for cell in tags]
    return _Export(frame.assign(**{answers[0]: voted}), answers, "Comments")


def _prodigy(frame: pd.DataFrame) -> _Export | None:
    if not {"answer", "_input_hash"} <= set(frame):
        return None
    answer = frame["answer"].where(frame["answer"] != "ignore")
    spellings: dict[str, str] = {}
    asked = frame.get("label", answer[:0]).map(
        lambda name: _as_first_spelt(name, spellings), "ignore"
    )
    if "accept" in frame:
        question, given = "accept", {"accept": frame["accept"].where(answer == "accept")}
    elif "label" not in frame and "spans" in frame:
        question, given = "spans", {"spans": frame["spans"]}
    elif len(spellings) > 1:
        question = "answer"
        given = {
            f"answer.{name}": answer.where(asked == name) for name in sorted(spellings.values())
        }
    else:
        question, given = "answer", {"answer": answer}
    # The hash has only 32 bits, so two texts of a large file may share it.
    key = [name for name in ("_input_hash", "text") if name in frame]
    items = _merged(frame.drop(columns="answer").assign(**given), key, list(given))
    envelope = (
        r"_.*|label|options|config\..*|spans|tokens|flagged|priority|(meta\.)?(score|pattern)"
    )
    return _Export(items, [question], envelope)


def _argilla(frame: pd.DataFrame) -> _Export | None:
    voted = {}
    for name in frame.filter(regex=r"\.responses$").columns:
        statuses = frame.get(f"{name}.status", [None] * len(frame))
        voted[name] = list(map(_vote_of_submitted, frame[name], statuses))
    envelope = r".*\.responses\..*|.*\.suggestion(\..*)?|_server_id|status|(inser|upda)ted_at"
    return _Export(frame.assign(**voted), list(voted), envelope) if voted else None


def _spacy(frame: pd.DataFrame) -> _Export | None:
    cats = frame.filter(regex=r"^cats\.").apply(pd.to_numeric, errors="coerce")
    are_scores = not cats.empty and cats.min().min() >= 0 and cats.max().max() <= 1
    return _Export(frame, ["cats"]) if are_scores else None


_EXPORTS = (
    ("Label Studio", _label_studio),
    ("Label Studio", _label_studio_flat),
    ("doccano", _doccano),
    ("Prodigy", _prodigy),
    ("Argilla", _argilla),
    ("spaCy", _spacy),
)


def _as_first_spelt(name: Any, spellings: dict[str, str]) -> str:
    """Letter case, spacing and a full stop make no new question, as they make no new class."""
    return spellings.setdefault(fold(str(name)).removesuffix("."), str(name).strip())


def _vote(cells: Sequence[Any]) -> Any:
    """The commonest answer that is not empty, or "" for a tie. Spans stay, to be refused later."""
    answers = list(map(tags_of, cells))
    if None in answers:
        return cells[answers.index(None)]
    ranked = Counter(frozenset(tags) for tags in answers if tags).most_common(2)
    if not ranked or (len(ranked) == 2 and ranked[0][1] == ranked[1][1]):
        return ""
    tags = sorted(ranked[0][0])
    return str(tags) if len(tags) > 1 else tags[0]


def _vote_of_submitted(responses: Any, statuses: Any) -> Any:
    unfinished = [n for n, each in enumerate(_items(statuses)) if each in ("draft", "discarded")]
    return _vote([each for n, each in enumerate(_items(responses)) if n not in unfinished])


def _merged(frame: pd.DataFrame, key: list[str], answers: list[str]) -> pd.DataFrame:
    """The first row of each item, with its annotators' vote. A row without a key is an item."""
    items = defaultdict(list)
    for row, cells in enumerate(frame[key].itertuples(index=False)):
        items[row if pd.isna(cells[0]) else str(cells)].append(row)
    given = {name: frame[name].to_numpy() for name in answers}
    voted = {name: [_vote(list(given[name][rows])) for rows in items.values()] for name in answers}
    return frame.iloc[[rows[0] for rows in items.values()]].assign(**voted)


def _items(cell: Any) -> list[Any]:
    value = unprinted(cell)
    return value if isinstance(value, list) else [value]


def _records(cell: Any) -> list[dict[str, Any]]:
    return [each for each in _items(cell) if isinstance(each, dict)]
