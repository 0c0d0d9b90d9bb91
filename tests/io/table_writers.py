"""A frame, saved in each format of tables. A new format joins by a row in `writers`."""

import csv

import pyarrow as pa
import pyreadstat


def write_arff(frame, path):
    lines = ["@relation t"]
    for name, column in frame.items():
        levels = ", ".join(map(repr, sorted(set(column))))
        kind = "NUMERIC" if column.dtype.kind in "iuf" else f"{{{levels}}}"
        lines.append(f"@attribute {name} {kind}")
    rows = frame.to_csv(index=False, header=False, na_rep="?", quoting=csv.QUOTE_NONNUMERIC)
    path.write_text("\n".join([*lines, "@data", rows.replace('"?"', "?")]), encoding="utf-8")


def write_arrow_stream(frame, path):
    table = pa.Table.from_pandas(frame)
    with pa.ipc.new_stream(path, table.schema) as stream:
        stream.write_table(table)


def write_parts(frame, path, parts=12):
    path.mkdir()
    (path / "_SUCCESS").touch()
    step = -(-len(frame) // parts)
    for number, start in enumerate(range(0, len(frame), step)):
        frame[start : start + step].to_parquet(path / f"part.{number}.parquet")


def writers(frame):
    return {
        "t.csv": lambda path: frame.to_csv(path),
        "t.TSV": lambda path: frame.to_csv(path, sep="\t", index=False),
        "t.xlsx": lambda path: frame.to_excel(path, startrow=2, startcol=1),
        "t.parquet": frame.to_parquet,
        "t.feather": frame.to_feather,
        "t.arrow": lambda path: write_arrow_stream(frame, path),
        "t.jsonl": lambda path: frame.to_json(path, orient="records", lines=True),
        "t.json": lambda path: frame.to_json(path, orient="records", indent=1),
        "t.arff": lambda path: write_arff(frame, path),
        "t.dta": lambda path: frame.to_stata(path, write_index=False, version=118),
        "t.sav": lambda path: pyreadstat.write_sav(frame, path),
    }
