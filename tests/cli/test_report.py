"""The page, in a real browser."""

import json
import os
import shutil

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright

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
        record = json.loads(run(f"{line} --report o.html --json").stdout)
        page = browser.new_page(viewport={"width": width, "height": 800}, offline=True)
        page.on("request", lambda request: events.append(request.url))
        page.on("console", lambda message: events.append(message.text))
        page.goto((tmp_path / "o.html").as_uri())
        return page, record

    yield visit
    assert events == [(tmp_path / "o.html").as_uri()]


@pytest.mark.parametrize("width", [360, 1100])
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
    for stop, point in zip(page.locator("#curve .stop").all(), record["points"], strict=True):
        stop.hover()
        expect(tip).to_contain_text(f"{point['n']:,} labels")
        expect(tip).to_contain_text(f"{point['test_error']:#.3g}")
        box = tip.bounding_box()
        assert 0 <= box["x"] <= width - box["width"]
    assert page.locator("html").evaluate("html => html.scrollWidth") == width


def test_a_comparison_names_its_winner(visit, regression):
    X, y = regression
    np.savez("few.npz", X=X[:, :2], y=y)
    page, _ = visit("compare few.npz data.npz --sizes 50,500")
    expect(page.locator("h1")).to_contain_text("With 500 labels, data is best")
    assert page.locator("#curve .band").count() == page.locator("table.grid").count() == 2


def test_names_stay_text_and_warnings_are_shown(visit, regression):
    X, y = regression
    name = "</title><img src=x><b>{{7*7}}"
    pd.DataFrame({"a": X[:, 0], "<i>copy": 2 * y, name: y}).to_csv("odd.csv", index=False)
    page, _ = visit("forecast odd.csv --sizes 50,100")
    expect(page.locator(".subject")).to_contain_text(name)
    expect(page.locator("h1")).to_contain_text("'<i>copy' gives the target")
    assert page.locator("img, b").count() == 0
