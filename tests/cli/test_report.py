"""The page, in a real browser."""

import json
import os
import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright

import curvecast as cc

PHONE = 360
A4 = (718, 1047)
"""In pixels, within margins of 1 cm."""
CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "google-chrome"])), None)
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="Needs Chromium on the PATH.")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as driver:
        yield driver.chromium.launch(
            executable_path=CHROMIUM,
            args=["--disable-gpu", "--disable-quic", "--disable-background-networking"],
            # Chromium cannot keep its sandbox as root.
            chromium_sandbox=os.name != "posix" or os.geteuid() != 0,
        )


@pytest.fixture
def visit(browser, run, tmp_path):
    """The open page, and the same run's JSON. The page may fetch nothing and log nothing."""
    events = []

    def visit(line, width=1100):
        words = line.split() if isinstance(line, str) else line
        record = json.loads(run([*words, "--report", "o.html", "--json"]).stdout)
        page = browser.new_page(viewport={"width": width, "height": 800}, offline=True)
        page.on("request", lambda request: events.append(request.url))
        page.on("console", lambda message: events.append(message.text))
        page.goto((tmp_path / "o.html").as_uri())
        return page, record

    yield visit
    for context in browser.contexts:
        context.close()
    assert events == [(tmp_path / "o.html").as_uri()]


@pytest.mark.parametrize("width", [PHONE, 1100])
def test_the_answer_leads_and_pointing_shows_values(visit, width):
    page, record = visit("forecast data.npz --sizes 50,200,5000 --goal 0.6 --check", width)
    needed = round(record["plan"]["n"], -1)
    expect(page.locator("h1")).to_contain_text("You already have enough labels")
    expect(page.locator("header")).to_contain_text(f"About {needed} would have done")
    expect(page.locator("#curve .goal")).to_have_text("Goal: 0.6")
    assert page.locator("table.grid td").count() == 15
    expect(page.locator("#spectrum svg")).to_be_visible()
    expect(page.locator("main")).to_contain_text("Read 600 rows of 30 features")
    tip = page.locator("#curve .tip:visible > div")
    assert tip.count() == 0
    first, marker, *others = page.locator("#curve .stop").all()
    marker.hover()
    expect(tip).to_contain_text(f"About {needed} labels")
    page.keyboard.press("Tab")
    expect(tip).to_contain_text("50 labels")
    page.locator("h1").click()
    for stop, point in zip([first, *others], record["points"], strict=True):
        stop.hover()
        expect(tip).to_contain_text(f"{point['n']:,} labels")
        expect(tip).to_contain_text(f"{point['test_error']:#.3g}")
        box = tip.bounding_box()
        assert 0 <= box["x"] <= width - box["width"]
    assert page.locator("html").evaluate("html => html.scrollWidth") == width


@pytest.fixture
def cases(run, regression, population, rng):
    """A file for each kind of answer. The noise in data.npz is a squared error of 0.49."""
    X, y = regression
    np.savez("few.npz", X=X[:, :2], y=y)
    np.savez("some.npz", X=X[:, :10], y=y)
    np.savez("other.npz", X=X[:, 2:4], y=y)
    np.savez("same.npz", X=X + 1e-3 * rng.standard_normal(X.shape), y=y)
    np.savez("tiny.npz", X=X[:25, :3], y=X[:25, 0] + 0.3 * rng.standard_normal(25))
    np.savez("coins.npz", X=X[:, :5], y=rng.random(600) < 0.5)
    wide, labels = population(200, 200, noise=0.1)
    np.savez("wide.npz", X=wide, y=labels)
    np.savez("leak.npz", X=np.c_[X[:, 0], y / 5], y=y)


GOAL = r"a mean squared error of [\d.]+ with ridge regression"
HEADLINES = {
    "met": ("forecast data.npz --goal 1", rf"You already have enough labels for {GOAL}\."),
    "reachable": (
        "forecast wide.npz --goal 0.25",
        rf"You have 200 labels\. About \d+ more reach {GOAL}\.",
    ),
    "cannot tell": (
        "forecast tiny.npz --goal 0.01",
        rf"Your 25 labels are too few to tell whether you can reach {GOAL}\. "
        r"Label about \d+ more, then ask again\.",
    ),
    "unreachable": ("forecast some.npz --goal 0.1", rf"More labels will not reach {GOAL}\."),
    "unlikely": (
        "forecast wide.npz --goal 0.0001",
        rf"More labels are unlikely to reach {GOAL}, so buy none for that goal\.",
    ),
    "noise": (
        "forecast coins.npz --goal 30% --loss square",
        r"There is no sign yet that least squares can learn the labels from these features\.",
    ),
    "flattered": (
        "forecast leak.npz --goal 1",
        r"Do not rely on this forecast yet\. The column 1 gives the label away: .*",
    ),
    "win": (
        "compare few.npz data.npz --goal 1",
        rf"data wins: you already have enough labels for {GOAL}\.",
    ),
    "tie": (
        "compare same.npz data.npz --goal 1",
        rf"It is a tie between (same and data|data and same)\. Using \w+, you already .* {GOAL}\.",
    ),
    "no winner": (
        "compare few.npz other.npz --goal 0.1",
        rf"There is no winner: more labels will not take few or other to {GOAL}, so buy none .*",
    ),
}


@pytest.mark.usefixtures("cases")
@pytest.mark.parametrize("state", HEADLINES)
def test_each_headline_is_on_a_phones_first_screen(visit, state):
    line, expected = HEADLINES[state]
    page, record = visit(f"{line} --sizes 20,1000", PHONE)
    headline = page.locator("h1")
    assert re.fullmatch(expected, headline.inner_text())
    assert record["answer"]["sentences"][0] == headline.inner_text()
    expect(headline).to_be_in_viewport(ratio=1)
    is_bad_news = state in ("unreachable", "unlikely", "noise", "flattered", "no winner")
    assert page.locator("header.bad").count() == is_bad_news
    assert page.locator(".legend .needed").count() == page.locator("#curve .needed").first.count()
    assert clipped(page) == []


def clipped(page):
    """Text that lies off the page, and tables that have to be scrolled."""
    return page.evaluate(
        """() => [...document.querySelectorAll("main *")].filter(each => {
            const box = each.getBoundingClientRect();
            const scrolls = each.matches(".wide, pre") && each.scrollWidth > each.clientWidth;
            return scrolls || box.left < 0 || box.right > innerWidth;
        }).map(each => each.innerText)"""
    )


def cells(page, table):
    rows = page.locator(f"table.{table} tr").all_inner_texts()[1:]
    return [row.split("\t") for row in rows]


@pytest.mark.usefixtures("cases")
def test_other_goals_agree_with_a_rerun_and_the_tables_with_each_other(visit, run):
    page, record = visit("forecast wide.npz --cost €2")
    goals = [row for row in cells(page, "goals") if row[1].startswith("about")]
    assert len(goals) >= 2
    for goal, labels, _, step in goals:
        rerun = run(f"forecast wide.npz --sizes 50 --goal {goal} --cost €2").stdout
        assert f"{labels.capitalize()} reach" in rerun
        assert (
            "{} more labels cost {}, at €2 each".format(
                *re.fullmatch(r"label (.*) \(costing (.*)\)", step).groups()
            )
            in rerun
        )
    Path("o.json").write_text(json.dumps(record))
    gains = [cc.load("o.json").gain(200, n).value for n in (400, 1000, 2000)]
    assert [float(row[2]) for row in cells(page, "gains")] == pytest.approx(gains, rel=0.05)
    numbers = {row[0].removeprefix("* "): (row[1], row[3]) for row in cells(page, "numbers")}
    sizes = page.locator(".grid th[scope=row]").all_inner_texts()
    own = [tuple(cell.split()) for cell in page.locator(".grid .own").all_inner_texts()]
    assert own == [numbers[n] for n in sizes] != []


@pytest.mark.usefixtures("cases")
def test_a_comparison_prints_dark_on_white_with_whole_tables(visit):
    page, _ = visit("compare few.npz data.npz --sizes 50,500", A4[0])
    expect(page.locator("h1")).to_contain_text("With 500 labels, data is best")
    assert page.locator("#curve .band").count() == page.locator("table.grid").count() == 2
    assert cells(page, "side-by-side")[-1][-1] == "data"
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(20, 24, 31)")
    page.emulate_media(media="print")
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")
    assert clipped(page) == []
    sheets = page.locator(".sheet:has(table)").all()
    # The set that shows no learning has no table of gains.
    assert len(sheets) == page.locator("table:visible").count() == 7
    for sheet in sheets:
        expect(sheet).to_have_css("break-inside", "avoid")
        assert sheet.bounding_box()["height"] < A4[1]


def test_large_numbers_fit_a_phone_and_each_tab_stop_is_named_and_seen(visit, regression):
    X, y = regression
    np.savez("prices.npz", X=X[:, :3], y=1e5 * y)
    page, _ = visit("forecast prices.npz --sizes 20,200,20000 --cost $40", PHONE)
    assert re.search(r"\d,000,000", page.locator("h1").inner_text())
    assert not re.search(r"\de\+|\d{5}", page.locator("main").inner_text().split("To train")[0])
    assert clipped(page) == []
    for _ in range(page.locator("[tabindex]").count()):
        page.keyboard.press("Tab")
        name, outline = page.locator(":focus").evaluate(
            "stop => [stop.ariaLabel, getComputedStyle(stop).outlineStyle]"
        )
        assert name
        assert outline == "solid"


def test_the_command_runs_as_shown_and_every_left_out_column_is_named(
    visit, regression, monkeypatch
):
    X, y = regression
    constants = {f"constant {k}": 1 for k in range(20)}
    frame = pd.DataFrame({"net\xa0price": y, "a": X[:, 0], "b": X[:, 1], **constants})
    frame.to_csv("it's.csv", index=False)
    words = ["forecast", "it's.csv", "--target", "net\xa0price", "--drop", "b", "--sizes", "50"]
    monkeypatch.setattr("sys.argv", ["curvecast", *words])
    page, _ = visit(words)
    assert shlex.split(page.locator(".command").inner_text()) == ["curvecast", *words]
    expect(page.locator(".notes")).to_contain_text(", ".join(constants))
    expect(page.locator(".notes")).to_contain_text("Left out on request: b.")


def test_a_penalty_for_each_size_gives_a_page_without_other_goals(visit):
    page, _ = visit("forecast data.npz --sizes 50,100 --lam 1,2")
    assert [row[-1] for row in cells(page, "numbers")] == ["1.0", "2.0"]
    assert page.locator("table.goals").count() == 0


def test_names_stay_text_and_warnings_are_shown(visit, regression):
    X, y = regression
    name = "</title><img src=x><b>{{7*7}}"
    pd.DataFrame({"a": X[:, 0], "<i>copy": 2 * y, name: y}).to_csv("odd.csv", index=False)
    page, _ = visit("forecast odd.csv --sizes 50,100")
    expect(page.locator(".subject")).to_contain_text(name)
    expect(page.locator(".finding")).to_contain_text("'<i>copy' gives the label away")
    assert page.locator("img, b").count() == 0


def test_long_names_wrap_and_the_figures_stay_in_view(visit, regression):
    X, y = regression
    names = [f"{word}_embeddings_of_the_second_labelling_round_v2" for word in ("few", "all")]
    for name, columns in zip(names, (2, 30), strict=True):
        np.savez(f"{name}.npz", X=X[:, :columns], y=y)
    page, _ = visit(f"compare {names[0]}.npz {names[1]}.npz --sizes 50,500", PHONE)
    assert names[0] in page.title()
    for width, medium in ((PHONE, "screen"), (1100, "screen"), (A4[0], "print")):
        page.set_viewport_size({"width": width, "height": 800})
        page.emulate_media(media=medium)
        assert clipped(page) == []
    assert page.locator(".side-by-side tr").first.bounding_box()["height"] < 80


def test_columns_are_named_as_typed_with_what_they_were_used_for(visit, regression):
    X, y = regression
    odd = {'O\'Neil "x"': X[:, 0], "two  spaces": X[:, 1], "const, & co": "same"}
    asides = {"w": 1 + np.abs(X[:, 2]), "g": np.arange(600) // 3}
    pd.DataFrame(odd | asides | {"y": y}).to_csv("odd.csv", index=False)
    page, _ = visit("forecast odd.csv --weight w --group g --sizes 100 --lam 1")
    notes = page.locator(".notes").inner_text()
    for words in (
        'O\'Neil "x", two  spaces',
        ": 'const, & co'.",
        "the weights: w",
        "the groups: g",
    ):
        assert words in notes
