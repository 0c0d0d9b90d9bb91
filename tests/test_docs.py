"""The manual's code runs."""

import re
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

import curvecast as cc
from curvecast.cli.app import app

ROOT = Path(__file__).parents[1]


def samples(page):
    return re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), flags=re.DOTALL)


MANUAL = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PAGES = [page for page in MANUAL if samples(page)]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_of_a_pages_samples_prints_finite_results(page, capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    names = {}
    for sample in samples(page):
        exec(sample, names)
        printed = capsys.readouterr().out
        assert bool(re.search(r"\d", printed)) == ("print(" in sample), sample
        # Where a comment shows what is printed, it is what is printed.
        for shown in re.findall(r"^print\(.*\)  # ([\[{].*)$", sample, flags=re.MULTILINE):
            assert shown in printed
    for curve in (each for each in names.values() if isinstance(each, cc.Curve)):
        assert curve.converged.all()
        assert np.isfinite(curve.test_error).all()


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), flags=re.MULTILINE)
    return {re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings}


@pytest.mark.parametrize("page", MANUAL, ids=lambda page: page.name)
def test_a_pages_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\(([\w./]*)#?([\w-]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_the_api_page_has_every_public_name():
    text = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    assert [name for name in cc.__all__ if f"`{name}" not in text] == []


def test_the_readmes_answer_is_what_the_command_prints(monkeypatch):
    monkeypatch.chdir(ROOT)
    text = (ROOT / "README.md").read_text(encoding="utf-8")
    line, shown = re.search(r"```console\n\$ curvecast (.*?)\n(.*?)```", text, re.DOTALL).groups()
    printed = CliRunner().invoke(app, line.split()).stdout
    # Another machine's arithmetic may move a count a little.
    number = re.compile(r"\d[\d,]*(?:\.\d+)?")
    found = re.search(f"({number.pattern})".join(map(re.escape, number.split(shown))), printed)
    assert found, printed
    values = [
        [float(each.replace(",", "")) for each in own]
        for own in (found.groups(), number.findall(shown))
    ]
    assert values[0] == pytest.approx(values[1], rel=0.1)
