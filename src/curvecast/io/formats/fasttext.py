"""fastText's lines: a text, in which each word that starts with __label__ is a label."""

import csv
import re
from dataclasses import replace
from io import StringIO

import pandas as pd

from curvecast.io.limits import require_table
from curvecast.io.source import Source
from curvecast.io.tables.table import Table

_LABEL = re.compile(r"(?<!\S)__label__(\S+)")
_CHARACTERS_TRIED = 100_000


def read_fasttext(source: Source) -> Table:
    return fasttext_from_text(source, source.text())


def is_fasttext(source: Source, text: str) -> bool:
    """Such files are mostly named .txt or .train, and one without labels shows no sign."""
    if source.inner_name().endswith((".csv", ".tsv")):
        return False
    return source.is_fasttext or bool(re.search(r'(^|[\s"])__label__', text[:_CHARACTERS_TRIED]))


def fasttext_from_text(source: Source, text: str) -> Table:
    require_table(source, text.count("\n"), 2)
    lines = text.split("\n")
    if any(line.startswith('"__label__') for line in lines):  # doccano writes them as a CSV.
        csv.field_size_limit(max(len(text), csv.field_size_limit()))
        lines = [",".join(fields) for fields in csv.reader(StringIO(text))]
    lines = [line.partition(" __comment__")[0] for line in lines if line.strip()]
    texts = [_LABEL.sub("", line).strip() for line in lines]
    labels = [_LABEL.findall(line) for line in lines]
    source.note("Read it as fastText's lines (see --format).")
    source = replace(source, is_fasttext=True)
    if any(len(each) > 1 for each in labels):
        return Table(source, pd.DataFrame({"text": texts, "label": list(map(str, labels))}))
    frame = pd.DataFrame({"text": texts, "label": list(map("".join, labels))})
    return Table(source, frame, categorical=("label",))
