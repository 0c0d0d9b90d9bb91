import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from prepared import prepare
from sklearn.base import clone

import curvecast as cc

CLEAN = """area,town,price
1200.5,Zürich,10.5
-3.25,New York,20
40,Zürich,30.25
5000,New York,40
7.125,Zürich,50
60,New York,60
"""
AREA = np.array([1200.5, -3.25, 40, 5000, 7.125, 60])
PRICE = [10.5, 20, 30.25, 40, 50, 60]
LINES = CLEAN.splitlines()
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")


def standardised(values):
    return (values - np.mean(values)) / np.std(values)


def with_column(name, values):
    return "\n".join(f"{cell},{line}" for cell, line in zip([name, *values], LINES, strict=True))


@pytest.fixture
def read(tmp_path):
    def read(content, extra=None, **options):
        path = tmp_path / "table.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        if extra is not None:
            options["unlabelled"] = tmp_path / "extra.csv"
            options["unlabelled"].write_bytes(extra.encode())
        return prepare(path, **options)

    return read


SAME = {
    "clean": CLEAN,
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "cp1252": CLEAN.encode("cp1252"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "aligned": CLEAN.replace("New York", "NY").replace(",", "   "),
    "savetxt": "# " + CLEAN.replace("New York", "NY").replace(",", " "),
    "spaces": CLEAN.replace(",", " , "),
    "quoted": "\n".join('"' + line.replace(",", '","') + '"' for line in LINES),
    "decimal commas": SEMICOLONS,
    "thousands points": SEMICOLONS.replace("1200", "1.200").replace("5000", "5.000"),
    "thousands spaces": SEMICOLONS.replace("1200", "1\xa0200").replace("5000", "5 000"),
    "thousands commas": CLEAN.replace("1200.5", '"1,200.5"').replace("5000", '"5,000"'),
    "minus sign": CLEAN.replace("-", "−"),
    "accountants": CLEAN.replace("-3.25", "(3.25)"),
    "units": "\n".join([LINES[0], *(f"{line} EUR" for line in LINES[1:])]),
    "level spellings": CLEAN.replace("Zürich,30", " ZU\u0308RICH ,30"),
    "Excel's hint": "sep=;\n" + SEMICOLONS,
    "title": "Sales, by town\n\n" + CLEAN,
    "padded title": "Sales,,\n,,\n" + CLEAN,
    "group names": "house,house,sale\n" + CLEAN,
    "blank rows": CLEAN.replace("40,Z", "\n  \n,,\n40,Z") + ",,\n\n",
    "totals": CLEAN + "Total,,210.75\n",
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators in rows": LINES[0] + "\n" + ",\n".join(LINES[1:]) + ",\n",
    "closing comments": CLEAN + "# end\n# rows, columns, done\n",
    "opening comments": "# made by x, on y\n# area, town, price, all rounded\n" + CLEAN,
    "R row names": "\n".join([LINES[0], *(f'"{n}",{LINES[n]}' for n in range(1, 7))]),
    "very long field": with_column("remark", ["x" * 140_000, *"abcde"]),
    "no header": "\n".join(LINES[1:]),
    "title and no header": "\n".join(["Sales", *LINES[1:]]),
    "numbered header": "\n".join(["0,1,2", *LINES[1:]]),
    "pandas index": with_column("", [4, 9, 2, 7, 11, 3]),
    "row numbers": with_column("n", range(1, 7)),
    "numeric identifier": with_column("CustomerID", [41, 97, 23, 75, 11, 36]),
    "text identifier": with_column("code", [f"C{n}" for n in range(6)]),
    "dates": with_column("day", ["31/01/2024", "01/02/2024"] * 3),
    "codes over lines": with_column("remark", [f'"a{n},\n""{n}{n}"" {n}7"' for n in "123456"]),
    "empty column": with_column("spare", [""] * 6),
    "constant text": with_column("source", ["export"] * 6),
}


@pytest.mark.parametrize("name", SAME)
def test_ways_of_saving_a_table_give_the_same_arrays(read, name):
    data = read(SAME[name])
    assert_allclose(data.X, np.column_stack([standardised(AREA), [0, 1] * 3, [1, 0] * 3]))
    assert_array_equal(data.y, PRICE)
    assert data.unlabelled is None


REFUSED = {
    "is empty": " \n\n",
    "nothing but separators": ",,\n,,\n",
    "binary": bytes(range(256)) * 8,
    "no rows of data": LINES[0],
    "line 6: 'about 40' in column 'area' is not a number": "Sales\n\n"
    + CLEAN.replace("40,Z", "about 40,Z"),
    "line 2: 'oops' in column 'area'": CLEAN.replace("1200.5", "oops"),
    "line 1: 'oops' in column '1'": "oops,2.5,3\n1.5,4.5,2\n2.5,1.5,7\n3.5,0.5,1\n",
    "line 2: 'CHF' in column 'price'": "\n".join([LINES[0], "m2,,CHF", *LINES[1:]]),
    "line 4: '40 kg' in column 'area'": CLEAN.replace("40,Z", "40 kg,Z"),
    "line 5: 'inf' in column 'area' is infinite": CLEAN.replace("5000", "inf"),
    "line 8: 'x'": CLEAN.replace("Zürich,10", '"Zü\nrich",10').replace(",60\n", ",x\n"),
    "line 3: 2 fields, where other rows have 3": CLEAN.replace("York,20", "York"),
    "line 2: 4 fields": CLEAN.replace("1200.5", "1,200.5"),
    "line 3: a quote opens": CLEAN.replace("New York,20", '"New York,20'),
    "line 7: a quote opens": CLEAN.replace(",60\n", ',"60'),
    "line 1: the header has 2 names": CLEAN.replace("town,", ""),
    "line 3: '1,234' in column 'a' could be 1234 or 1.234": "a;b\n5;1\n1,234;2\n7;4\n",
    "line 3: '2.5' in column 'a' does not fit": "a;b\n1,5;1\n2.5;2\n7;4\n",
    "no features. Left out as row numbers: id": "id,y\n1,5\n2,3\n3,9\n",
    "no features beside the target 'y'": "y\n5\n3\n9\n",
    "'y' has no values": "x,y\n4,\n2,?\n",
    "'note' has a single class, 'ok'. Add rows of another, or": "x,note\n4,ok\n2,ok\n9,ok\n",
    "holds identifiers or free text": "x,name\n4,Ann\n2,Bob\n9,Cy\n",
}


@pytest.mark.parametrize("message", REFUSED)
def test_refusals_name_the_cause_and_the_line(read, message):
    with pytest.raises(cc.InputError) as caught:
        read(REFUSED[message])
    assert message in str(caught.value)
    assert len(str(caught.value).splitlines()) <= 2


def test_target_and_drop_ignore_case_and_spaces(read):
    data = read(CLEAN, target=" AREA ", drop=["Town"])
    assert data.rows.origin.target == "area"
    assert_array_equal(data.y, AREA)
    assert_allclose(data.X[:, 0], standardised(PRICE))
    with pytest.raises(cc.InputError, match="columns are: area, town, price"):
        read(CLEAN, target="cost")
    with pytest.raises(cc.InputError, match="--drop names the target"):
        read(CLEAN, drop=["price"])


def test_text_labels_take_their_usual_spelling(read):
    data = read("x,y\n5,YES \n2,Yes\n7,none\n1,Yes\n4,?\n8,none\n")
    assert data.y.tolist() == ["Yes", "Yes", "none", "Yes", "none"]
    assert data.y.dtype.kind == "U"


@pytest.mark.parametrize(("header", "target"), [("", "3"), ("cap,stem,edible\n", "edible")])
def test_a_table_of_words_keeps_every_row(read, header, target):
    data = read(header + "flat,long,yes\nbell,short,no\n" * 4)
    assert (data.rows.origin.target, data.X.shape) == (target, (8, 4))


@pytest.mark.parametrize(
    "header",
    [
        *("0,1,y", ",0,1", "y,2019,2020", "400,450,500", "400.5,410,422,437,441,460,478,y"),
        *("450,550,650,700,y", "450.5,550,650,700,y", "7157,1956,4609,y"),
    ],
)
def test_numbers_can_name_columns(read, header):
    rows = np.random.default_rng(0).normal(size=(9, header.count(",") + 1))
    data = read("\n".join([header, *(",".join(map(str, row)) for row in rows)]))
    assert_allclose(data.y, rows[:, -1])


def test_a_gappy_first_row_is_data(read):
    data = read("a,b,c,y\n,,,1\n4,5,2,2\n3,9,7,3\n8,1,1,4\n")
    assert_array_equal(data.y, [1, 2, 3, 4])


def test_a_counting_column_stays_if_it_is_the_only_feature(read):
    assert_allclose(read("x,y\n1,2\n2,4\n3,7\n").X[:, 0], standardised([1, 2, 3]))


def test_another_column_settles_the_decimal_mark(read):
    assert_array_equal(read("x;y\n0,5;1.200\n1,5;3.400\n2,5;17\n").y, [1200, 3400, 17])
    assert_array_equal(read("x;y\n5;1.200\n1;3.400\n2;17\n").y, [1.2, 3.4, 17])


def test_missing_numbers_get_the_median(read):
    data = read("x,y\n1,1\n?,2\n3,3\nNA,4\n11,5\n")
    assert_allclose(data.X[:, 0], standardised([1, 3, 3, 3, 11]))
    assert "Imputed 2 missing numbers by the median, in x." in data.notes


def test_rare_levels_are_pooled(read):
    levels = ["1st"] * 5 + ["2nd"] * 4 + ["3rd", "4th"]
    data = read("class,y\n" + "".join(f"{level},{n}\n" for n, level in enumerate(levels)))
    assert_array_equal(data.X.sum(axis=0), [5, 4, 2])


@pytest.mark.parametrize(
    "extra",
    ["TOWN;Area\nzürich;40,0\nOslo;60\n", "40,Zürich\n60,Oslo\n", "40,Zürich,1\n60,Oslo,2\n"],
)
def test_unlabelled_rows_are_prepared_like_the_labelled_ones(read, extra):
    data = read(CLEAN + "5000,New York,\n", extra)
    assert_array_equal(data.X, read(CLEAN).X)
    assert_allclose(data.unlabelled, [data.X[3], data.X[2], [data.X[5, 0], 0, 0]])


def test_an_unlabelled_table_needs_the_same_features(read):
    with pytest.raises(cc.InputError, match=r"extra.csv: the feature 'town' is not a column"):
        read(CLEAN, "area,size\n4,2\n7,1\n")
    with pytest.raises(cc.InputError, match=r"extra.csv, line 3: 'big'"):
        read(CLEAN, "area,town\n4,Oslo\nbig,Oslo\n5,Oslo\n")


def test_duplicates_are_judged_without_the_row_number(read):
    table = "id,x,y\n1,5,1\n2,5,1\n3,5,2\n4,7,1\n"
    assert len(read(table).y) == 4
    assert_array_equal(read(table, drop_duplicates=True).y, [1, 2, 1])


def beside_labels(cells):
    return "x,y\n" + "".join(f"{cell},{n * n}\n" for n, cell in enumerate(cells))


@pytest.mark.parametrize("last", ["3+", "5more", "3 or more", ">2"])
def test_counts_with_an_open_end_are_categories(read, last):
    assert_array_equal(read(beside_labels(["0", "1", "2", last] * 3)).X.sum(axis=0), [3] * 4)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1.2%", "0", "3%", "0", "0"], [1.2, 0, 3, 0, 0]),
        (["$12.30", "0", "$4.00", "7", "$1"], [12.3, 0, 4, 7, 1]),
        (["12 kg", "13", "9 kg"], [12, 13, 9]),
        (['"2,260"', "17", '"11,000"'], [2260, 17, 11000]),
    ],
)
def test_numbers_that_are_not_all_written_alike(read, cells, values):
    assert_allclose(read(beside_labels(cells)).X[:, 0], standardised(values))


@pytest.mark.parametrize(("usual", "bare"), [("1.2k", "950"), ("45%", "0.45")])
def test_a_bare_number_that_may_be_in_another_unit_is_refused(read, usual, bare):
    with pytest.raises(cc.InputError, match=f"line 12: '{bare}'"):
        read(beside_labels([usual] * 10 + [bare]))


def test_guesses_are_noted(read):
    notes = read(beside_labels(['"2,260"', "17", "5"])).notes
    assert "Took the commas in 'x' to part thousands (see --decimal)." in notes
    merged = "Merged levels that differ only in letter case, in x."
    assert merged in read(beside_labels(["AA", "Aa", "b", "b"])).notes
    assert merged not in read(beside_labels(["AA", "AA ", "b", "b", "NA", "na"])).notes


def test_a_last_row_that_starts_with_a_hash_is_data(read):
    assert len(read(beside_labels(["red", "red", "#f00", "#f00"])).y) == 4


@pytest.mark.parametrize(
    ("content", "flags", "y"),
    [
        ("a;b\n5;1\n2;1,234\n7;4\n", {"decimal": ","}, [1, 1.234, 4]),
        ("a;b\n5;1\n2;1,234\n7;4\n", {"decimal": "."}, [1, 1234, 4]),
        ("a:b\n5:1\n2:3\n7:4\n", {"separator": ":"}, [1, 3, 4]),
        ("9,8\n5,1\n2,3\n7,4\n", {"header": True}, [1, 3, 4]),
        ("x,y\n5,Да\n2,Нет\n7,Да\n".encode("koi8-r"), {"encoding": "koi8-r"}, ["Да", "Нет", "Да"]),
    ],
)
def test_a_flag_settles_each_doubt(read, content, flags, y):
    assert read(content, **flags).y.tolist() == y


def test_numbers_can_be_declared_categories(read):
    data = read(beside_labels([10, 20, 30] * 3), categorical=["X"])
    assert_array_equal(data.X, np.tile(np.eye(3), (3, 1)))


@pytest.mark.parametrize(
    "content",
    [
        *SAME.values(),
        # Without the unlabelled row, n would not count up.
        with_column("n", range(1, 7)).replace("30.25", ""),
        beside_labels(['"2,260"', "17", "5"]),
        "x;y\n1.200;0,5\n3.400;1,5\n17;2,5\n",
    ],
    ids=[*SAME, "unlabelled row", "guessed mark", "mark in the target"],
)
def test_the_encoder_or_its_clone_makes_X_of_the_frame(read, content):
    data = read(content)
    assert data.rows.origin.target not in data.rows.X
    assert_array_equal(data.encoder.transform(data.rows.X), data.X)
    assert_allclose(clone(data.encoder).fit_transform(data.rows.X), data.X)


def test_the_frame_loses_its_duplicates_too(read):
    rows = read("x,w,y\n5,1,1\n5,2,1\n5,3,2\n7,4,1\n", drop_duplicates=True, weight="w").rows
    assert rows.X.index.tolist() == [0, 2, 3]
    assert rows.sample_weight.tolist() == [1, 3, 4]


@pytest.mark.parametrize(
    ("usual", "odd"), [("10", "10²"), ("5 mW", "3 MW"), ("5 MB", "3 Mb"), ("1200", "1300kg")]
)
def test_a_cell_that_only_resembles_the_others_is_refused(read, usual, odd):
    with pytest.raises(cc.InputError, match=f"line 12: '{odd}'"):
        read(beside_labels([usual] * 10 + [odd]))


def test_letter_case_does_not_split_other_units(read):
    assert_allclose(read(beside_labels(["5 ML", "7 ml", "2 mL"])).X[:, 0], standardised([5, 7, 2]))


@pytest.mark.parametrize(
    ("cells", "levels"),
    [
        (["a\\b", "a/b", "ab"], ["a\\b", "a/b", "ab"]),
        (["a\\,b", "c\\d", "cd"], ["a,b", "c\\d", "cd"]),
        (["'a'", *["b"] * 70, '"c, d"', "'tis"], ["'a'", *["b"] * 70, "c, d", "'tis"]),
        (["'a, b'", "'say \"c\"'", "'it''s'"], ["a, b", 'say "c"', "it's"]),
    ],
)
def test_quotes_and_backslashes_in_text(read, cells, levels):
    table = "x,y\n" + "".join(f"{n % 7 / 2},{cell}\n" for n, cell in enumerate(cells * 2))
    assert read(table).y.tolist() == levels * 2


def test_the_quote_can_be_named(read):
    data = read("x,y\n1.5,~a,b~\n2,c\n7,c\n", separator=",", quote="~")
    assert data.y.tolist() == ["a,b", "c", "c"]


def test_a_row_of_data_may_equal_a_header_of_numbers(read):
    assert read("0,1,2\n5,3,1\n0,1,2\n4,9,7\n", header=True).y.tolist() == [1, 2, 7]


def test_a_joined_file_may_repeat_its_byte_order_mark(read):
    assert_array_equal(read(CLEAN.encode("utf-8-sig") * 2).y, PRICE * 2)


@pytest.mark.parametrize("name", ["__index_level_0__", "__null_dask_index__"])
def test_a_stored_index_is_neither_feature_nor_target(read, name):
    table = "\n".join(f"{line},{cell}" for line, cell in zip(LINES, [name, *"010101"], strict=True))
    assert_array_equal(read(table).X, read(CLEAN).X)
    assert_array_equal(read(table).y, PRICE)


def test_a_named_word_is_missing_and_the_encoder_remembers(read):
    table = "x,town,y\n1,NA,1\nlost,EU,2\n3,NA,4\nNA,lost,3\n8,EU,9\n-9,lost,5\n"
    data = read(table, missing=("Lost", "-9"), scale=False)
    assert_array_equal(data.X[:, 0], [1, 3, 3, 3, 8, 3])
    names = ["x", "town=(missing)", "town=eu", "town=na"]
    assert data.encoder.get_feature_names_out().tolist() == names
    assert_array_equal(clone(data.encoder).fit_transform(data.rows.X), data.X)


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"])
def test_rarer_unicode_is_refused_until_its_encoding_is_named(read, encoding):
    content = CLEAN.encode(encoding)
    with pytest.raises(cc.InputError, match="--encoding"):
        read(content)
    assert_array_equal(read(content, encoding=encoding).X, read(CLEAN).X)


def test_text_may_be_padded_with_nuls(read):
    assert_array_equal(read(CLEAN + "\0" * 200).X, read(CLEAN).X)
