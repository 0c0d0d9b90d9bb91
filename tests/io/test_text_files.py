"""Files of texts keep every row, and tables that are laid out by other programs are found."""

import pandas as pd
import pytest

import curvecast as cc

TEXTS = [f"my order {n} has not come" for n in range(30)]
CLASSES = ["login", "billing", "other"] * 10
FRAME = pd.DataFrame({"x": [n * 7 % 30 + 0.5 for n in range(30)], "topic": CLASSES})


def lines(texts, separator="\t", classes=CLASSES):
    return "".join(f"{text}{separator}{name}\n" for text, name in zip(texts, classes, strict=True))


def with_quotes(opening, closing):
    return ['"' * (n in opening) + text + '"' * (n in closing) for n, text in enumerate(TEXTS)]


STRAY = [([3, 9], [5, 11]), ([3], []), ([3, 9], []), ([29], [])]


@pytest.mark.parametrize(("opening", "closing"), STRAY)
def test_stray_quotes_in_a_tsv_are_text(read_twice, opening, closing):
    texts = with_quotes(opening, closing)
    rows = read_twice("t.tsv", "text\ttopic\n" + lines(texts))
    assert (rows.X.text.tolist(), rows.y.tolist()) == (texts, CLASSES)
    assert "Took the quotes as text" in " ".join(rows.origin.notes)


@pytest.mark.parametrize("quote", ["none", ""])
@pytest.mark.parametrize(("opening", "closing"), STRAY)
def test_stray_quotes_in_a_csv_are_refused_with_the_flag(read_twice, opening, closing, quote):
    texts = with_quotes(opening, closing)
    content = "text,topic\n" + lines(texts, ",")
    with pytest.raises(cc.InputError, match=rf"(?s)line {opening[0] + 2}: a quote.*--quote none"):
        read_twice("t.csv", content)
    assert read_twice("t.csv", content, quote=quote).X.text.tolist() == texts


def test_a_named_quote_is_believed_and_joined_lines_are_noted(read_twice):
    rows = read_twice("t.csv", "text,topic\n" + lines(with_quotes([3], [5]), ","), quote='"')
    assert len(rows.y) == 28
    assert "Quotes join several lines in 1 row, from line 5 (see --quote)." in rows.origin.notes


def test_stray_quotes_beside_proper_ones_get_a_warning(write):
    texts = [*with_quotes([3], [5])[:-1], '"well, this is quoted"']
    with pytest.warns(cc.CurvecastWarning, match="line 5: quotes join lines that could be rows"):
        cc.read(write("t.csv", "text,topic\n" + lines(texts, ",")))


@pytest.mark.parametrize("separator", ",\t;|")
@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    "pattern",
    ["{}", '"Hi",\n{}\nBye', "a, b; {} | c, d; e", '{} \\"so\\", C:\\', "```{}", "{} " * 400 + "."],
    ids=["plain", "line breaks", "marks", "backslashes", "fence", "long"],
)
def test_texts_that_are_well_quoted(write, separator, header, order, pattern):
    texts = [pattern.replace("{}", text) for text in TEXTS]
    frame = pd.DataFrame({"text": texts, "label": CLASSES}).iloc[:, ::order]
    rows = cc.read(write("t.txt", frame.to_csv(sep=separator, header=header, index=False)))
    assert (rows.X.squeeze().tolist(), rows.y.tolist()) == (texts, CLASSES)
    assert any("last column is text" in note for note in rows.origin.notes) == (order < 0)


def test_a_first_text_is_no_header_although_its_class_is_rare(read_twice):
    classes = ["rare", *CLASSES[1:]]
    assert read_twice("t.tsv", lines(TEXTS, classes=classes)).y.tolist() == classes


def test_a_question_above_answers_is_a_header_if_numbers_show_it(read_twice):
    frame = {"What did you think of it?": TEXTS, "x": FRAME.x}
    assert read_twice("t.csv", frame).origin.target == "x"


def test_text_beside_two_columns_of_classes_needs_a_target(write):
    with pytest.raises(cc.InputError, match="--target"):
        cc.read(write("t.csv", {"a": CLASSES, "b": sorted(CLASSES), "text": TEXTS}))


ROWS = FRAME.to_csv(index=False, header=False)
LAYOUTS = {
    "a name that no row fills": "x,topic,comment\n" + ROWS,
    "few rows have a last field": "x,topic,comment\n" + ROWS.replace("other", "other,seen"),
    "most rows have it": "x,topic,comment\n" + ROWS.replace("\n", ",seen\n", 20),
    "two levels": ",measures,label\n,x,topic\nrow,,\n" + FRAME.to_csv(header=False),
    "markdown": "| x | topic |\n|--:|:---|\n"
    + "".join(f"| {x} | {topic} |\n" for x, topic in FRAME.to_numpy()),
    "psql": " x | topic\n---+---\n" + ROWS.replace(",", " | "),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts(read_twice, layout):
    rows = read_twice("t.txt", LAYOUTS[layout], target="topic")
    assert (rows.X.x.tolist(), rows.y.tolist()) == (FRAME.x.tolist(), CLASSES)


@pytest.mark.parametrize(("labels", "unlabelled"), [(["a", None, None] * 10, 20), ([-1] * 30, 0)])
def test_a_single_class_is_refused_with_the_count_and_the_hint(write, labels, unlabelled):
    said = rf"(?s)'topic' has a single class.*--target.*rows: {unlabelled} of 30.*−1 often marks"
    with pytest.raises(cc.InputError, match=said):
        cc.read(write("t.csv", FRAME.assign(topic=labels)))
