"""Made-up exports, in the layouts that the labelling tools write."""

import json

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import curvecast as cc

TEXTS = [f"order {n} is late, again" for n in range(20)]
CLASSES = ["login", "billing"] * 3
SETS = [["a", "b"], ["a"], ["b"]] * 2
SEVERAL = {"a": [1, 1, 0] * 2, "b": [1, 0, 1] * 2}


def annotation(value, cancelled=False, **more):
    values = {"topic": value, **more} if value else {}
    results = [{"from_name": name, "to_name": "text", "value": values[name]} for name in values]
    return {"completed_by": 1, "result": results, "was_cancelled": cancelled}


def tasks(annotations):
    guess = [annotation({"choices": ["spam"]})]
    return [
        {"id": n, "annotations": each, "predictions": guess, "data": {"text": text}, "project": 4}
        for n, (text, each) in enumerate(zip(TEXTS, annotations, strict=False))
    ]


def flat(values, ids=None):
    """Label Studio's JSON-MIN."""
    tool = {"annotator": 1, "annotation_id": 7, "created_at": "2025-03-03", "lead_time": 2.5}
    return [
        {"text": TEXTS[n], "id": n, **({"answer": value} if value else {}), **tool}
        for n, value in zip(ids or range(len(values)), values, strict=True)
    ]


def as_label_studios_csv(records):
    frame = pd.DataFrame(records).sort_index(axis=1)
    return frame.map(lambda cell: json.dumps(cell) if isinstance(cell, dict | list) else cell)


def test_label_studios_annotators_vote(read_twice):
    login, billing = (annotation({"choices": [name]}) for name in CLASSES[:2])
    skipped = annotation({"choices": ["login"]}, cancelled=True)
    voted = [[login], [billing, login, billing], [annotation(None), login], [skipped, billing]]
    rows = read_twice("t.json", tasks([*voted, [login, billing], [skipped], []]))
    assert rows.X.to_dict("list") == {"text": TEXTS[:4]}
    assert (rows.y.tolist(), len(rows.unlabelled)) == (CLASSES[:4], 3)


@pytest.mark.parametrize("layout", ["JSON", "JSON-MIN", "CSV"])
@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([{"choices": [name]} for name in CLASSES], {0: CLASSES}),
        ([{"choices": tags} for tags in SETS], SEVERAL),
        ([{"taxonomy": [["a", name]]} for name in CLASSES], {0: [f"a > {n}" for n in CLASSES]}),
        ([{"rating": n} for n in [1, 5, 4, 4]], {0: [1, 5, 4, 4]}),
        ([{"number": n} for n in [0, 2.5, -3]], {0: [0, 2.5, -3]}),
    ],
)
def test_label_studios_results(read_twice, layout, values, expected):
    if layout == "JSON":
        rows = read_twice("t.json", tasks([[annotation(value)] for value in [None, *values]]))
    else:
        # These write a single choice bare, several in a record, and other results in a list.
        cells = [each if "choices" in each else [each] for each in values]
        cells = [c["choices"][0] if "choices" in c and len(c["choices"]) == 1 else c for c in cells]
        records = flat([None, *cells])
        if layout == "CSV":
            rows = read_twice("t.csv", as_label_studios_csv(records))
        else:
            rows = read_twice("t.json", records)
    assert pd.DataFrame(rows.y).to_dict("list") == expected
    assert rows.unlabelled.text.tolist() == TEXTS[:1]


def test_label_studios_rows_of_one_task_vote(read_twice):
    values = ["login", "billing", "login", "billing", "login", "login", "billing"]
    rows = read_twice("t.csv", as_label_studios_csv(flat(values, [0, 1, 1, 1, 2, 3, 3])))
    assert (rows.y.tolist(), rows.X.text.tolist()) == (CLASSES[:3], TEXTS[:3])
    assert "Merged 7 annotations of 4 items by vote." in rows.origin.notes


def test_label_studios_csv_may_not_show_its_target(read_twice):
    frame = as_label_studios_csv(flat(CLASSES)).assign(town=["Oslo"] * 3 + ["Lima"] * 3)
    with pytest.raises(cc.InputError, match="--target: answer, town"):
        read_twice("t.csv", frame)
    assert read_twice("t.csv", frame, target="answer").drop == ()


def test_another_answer_is_no_feature(read_twice):
    records = tasks([[annotation({"choices": [name]}, stars={"rating": 3})] for name in CLASSES])
    rows = read_twice("t.json", records)
    assert (rows.origin.target, rows.drop) == ("topic", ("stars",))


def test_a_tools_field_is_never_the_default_target(read_twice):
    frame = {"text": TEXTS[:6], "topic": CLASSES, "annotator": [1, 2] * 3, "lead_time": range(6)}
    assert read_twice("t.csv", frame).origin.target == "topic"
    del frame["annotator"]
    assert read_twice("t.csv", frame).origin.target == "lead_time"


def doccano(labels, comments):
    return [
        {"id": n, "text": TEXTS[n], "label": label, "Comments": comments}
        for n, label in enumerate(labels)
    ]


def test_doccano(read_twice):
    for name, labels in [("t.jsonl", [*SETS, []]), ("t.csv", map("#".join, [*SETS, []]))]:
        rows = read_twice(name, doccano(labels, "see me"))
        assert rows.y.to_dict("list") == SEVERAL
        assert (list(rows.X), len(rows.unlabelled)) == (["id", "text"], 1)
    assert read_twice("t.csv", doccano(["C#", "C"] * 3, "")).y.tolist() == ["C#", "C"] * 3
    assert "Comments" in read_twice("t.csv", doccano(CLASSES, ""), drop="comments").drop


def test_doccanos_fasttext_is_quoted_and_has_comments(read_twice):
    lines = [f"__label__{name} {text}\nBye " for name, text in zip(CLASSES, TEXTS, strict=False)]
    lines = pd.Series([" not yet ", lines[0] + "__comment__see me", *lines[1:]])
    rows = read_twice("t.txt", lines.to_csv(index=False, header=False))
    assert rows.X.text.tolist() == [f"{text}\nBye" for text in TEXTS[:6]]
    assert (rows.y.tolist(), len(rows.unlabelled)) == (CLASSES, 1)


@pytest.mark.parametrize(("name", "format"), [("t.train", None), ("t.csv", "fasttext")])
def test_fasttext(read_twice, write, name, format):
    text = "".join(f'"{TEXTS[n]} __label__{n % 2}\n' for n in range(6))
    rows = read_twice(name, text, format=format, unlabelled=write("more.txt", "a, b\nc d e\n"))
    assert rows.y.tolist() == ["0", "1"] * 3
    assert rows.X.text.tolist() == [f'"{text}' for text in TEXTS[:6]]
    assert rows.unlabelled.text.tolist() == ["a, b", "c d e"]
    text = "".join("".join(f"__label__{tag} " for tag in tags) + "some text\n" for tags in SETS)
    assert read_twice(name, text, format=format).y.to_dict("list") == SEVERAL


def prodigy(n, answer, **fields):
    tool = {"_input_hash": n, "_task_hash": -n, "_view_id": "choice", "_timestamp": 1700000000}
    return {"text": TEXTS[n], "meta": {"score": 0.4}, **fields, "answer": answer, **tool}


def test_prodigys_binary_answers(read_twice):
    answers = ["accept", "reject", "accept", "reject", "ignore"]
    rows = read_twice("t.jsonl", [prodigy(n, each, label="A") for n, each in enumerate(answers)])
    assert (rows.y.tolist(), list(rows.X), len(rows.unlabelled)) == (answers[:4], ["text"], 1)


def test_prodigy_may_ask_several_labels_of_one_input(read_twice):
    records = [
        prodigy(n, "accept" if label in tags else "reject", label=label)
        for label in "ba"
        for n, tags in enumerate(SETS)
    ]
    records.append(prodigy(6, "reject", label="A"))
    rows = read_twice("t.jsonl", records)
    assert rows.y.to_dict("list") == SEVERAL
    assert (rows.X.to_dict("list"), len(rows.unlabelled)) == ({"text": TEXTS[:6]}, 1)
    rows = read_twice("t.jsonl", records, target="answer.a")
    assert (len(rows.y), rows.drop) == (7, ("answer.b",))


def test_prodigy_must_have_asked_every_label_of_some_inputs(write):
    records = [prodigy(n, ["accept", "reject"][n // 3], label="ab"[n % 2]) for n in range(6)]
    with pytest.raises(cc.InputError, match=r"in all of answer.a, answer.b, or .*--target"):
        cc.read(write("t.jsonl", records))


def test_prodigys_choices(read_twice):
    shown = {"options": [{"id": "a", "text": "A"}], "config": {"choice_style": "multiple"}}
    records = [prodigy(n, "accept", accept=tags, **shown) for n, tags in enumerate([*SETS, []])]
    records += [prodigy(7, "ignore", accept=["a"]), prodigy(8, "reject", accept=["a"])]
    rows = read_twice("t.jsonl", records)
    assert (rows.y.to_dict("list"), list(rows.X), len(rows.unlabelled)) == (SEVERAL, ["text"], 3)


@pytest.mark.parametrize("name", ["t.jsonl", "t.parquet", "t.csv"])
@pytest.mark.parametrize(
    ("answers", "expected"),
    [(CLASSES, {0: CLASSES}), (SETS, SEVERAL), ([1, 5, 2] * 2, {0: [1, 5, 2] * 2})],
)
def test_argillas_submitted_responses_vote(read_twice, name, answers, expected):
    given = [([each, answers[0], each], ["submitted"] * 3) for each in answers]
    given += [(answers[:2], ["submitted"] * 2), (answers[:2], ["draft", "discarded"]), (None, None)]
    records = [
        {
            "status": "completed",
            "_server_id": f"s{n}",
            "text": TEXTS[n],
            "topic.responses": responses,
            "topic.responses.status": statuses,
            "topic.suggestion": "login",
            "topic.suggestion.score": 0.9,
        }
        for n, (responses, statuses) in enumerate(given)
    ]
    for target in (None, "topic"):
        rows = read_twice(name, records, target=target)
        assert pd.DataFrame(rows.y).to_dict("list") == expected
        assert (list(rows.X), len(rows.unlabelled)) == (["text"], 3)


def test_spacys_cats(read_twice):
    def records(sets, names):
        cats = [{name: float(name in tags) for name in names} for tags in sets]
        return [{"cats": each, "text": TEXTS[n]} for n, each in enumerate(cats)]

    assert read_twice("t.jsonl", records(SETS, "ab")).y.to_dict("list") == SEVERAL
    assert read_twice("t.jsonl", records(CLASSES, CLASSES), target="cats").y.tolist() == CLASSES


SPAN = {"start": 0, "end": 5, "labels": ["PER"]}
BOX = {"x": 1, "y": 2, "width": 3, "height": 4, "rectanglelabels": ["cat"]}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.json", tasks([[annotation(SPAN)]] * 6)),
        ("t.json", tasks([[annotation(BOX)]] * 6)),
        ("t.json", flat([[SPAN]] * 6)),
        ("t.csv", as_label_studios_csv(flat([[BOX]] * 6))),
        ("t.jsonl", doccano([[[0, 5, "PER"]], []] * 3, [])),
        ("t.jsonl", [prodigy(n, "accept", spans=[SPAN]) for n in range(6)]),
        ("t.parquet", {"text": TEXTS[:6], "spans": [[SPAN, SPAN]] * 6}),
    ],
)
def test_spans_and_boxes_are_refused(write, name, content):
    with pytest.raises(cc.InputError, match="holds spans, boxes"):
        cc.read(write(name, content))


@pytest.fixture
def read_coded(tmp_path):
    def read_coded(columns, features):
        metadata = {"huggingface": json.dumps({"info": {"features": features}})}
        pq.write_table(pa.table(columns, metadata=metadata), tmp_path / "t.parquet")
        return cc.read(tmp_path / "t.parquet")

    return read_coded


def class_label(*names):
    return {"names": names, "_type": "ClassLabel"}


def test_class_labels_get_their_names_and_minus_one_is_none(read_coded):
    columns = {"label": [1, 0, 1, 0, -1], "shop": [0, 1, -1, 1, 0], "x": [-1.0, 2, 3, 4, 5]}
    features = {"label": class_label("billing", "login"), "shop": class_label("10", "20")}
    rows = read_coded(columns, features)
    assert (rows.y.tolist(), len(rows.unlabelled)) == (CLASSES[:4], 1)
    assert rows.X.to_dict("list") == {"shop": ["10", "20", "", "20"], "x": [-1, 2, 3, 4]}
    assert rows.categorical == ("shop",)
    with pytest.raises(cc.InputError, match=r"(?s)no values.*5 of 5.*−1"):
        read_coded(columns | {"label": [-1] * 5}, features)


@pytest.mark.parametrize(
    "feature", [[class_label("a", "b")], {"feature": class_label("a", "b"), "_type": "List"}]
)
def test_a_sequence_of_class_labels(read_coded, feature):
    columns = {"labels": [[0, 1], [0], [1]] * 2 + [[], [-1], None], "text": TEXTS[:9]}
    rows = read_coded(columns, {"labels": feature})
    assert (rows.y.to_dict("list"), len(rows.unlabelled)) == (SEVERAL, 3)
