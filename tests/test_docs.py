"""The manual's code runs."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

import curvecast as cc
from curvecast.cli.app import app

ROOT = Path(__file__).parents[1]


def samples(page):
    """Each one's code, and any output that is shown right below it."""
    pattern = r"```python\n(.*?)```(?:\n\n```text\n(.*?)```)?"
    return re.findall(pattern, page.read_text(encoding="utf-8"), flags=re.DOTALL)


MANUAL = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PAGES = [page for page in MANUAL if samples(page)]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_of_a_pages_samples_prints_finite_results(page, capsys, monkeypatch, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    names = {}
    for sample, output in samples(page):
        exec(sample, names)
        printed = capsys.readouterr().out
        assert_shows(printed, output)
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


NUMBER = re.compile(r"\d[\d,]*(?:\.\d+)?")
SESSIONS = [
    session
    for page in MANUAL
    for session in re.findall(
        r"```console\n\$ curvecast (.*?)\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL
    )
]


def assert_shows(printed, shown):
    """The shown lines were printed, in order. Another machine's arithmetic may move a number."""
    lines = (" ".join(line.split()) for line in printed.splitlines())
    for wanted in shown.replace("...\n", "").splitlines():
        wanted = " ".join(wanted.split())
        assert any(is_about(line, wanted) for line in lines), f"{wanted} is not in\n{printed}"


def is_about(line, wanted):
    if NUMBER.split(line) != NUMBER.split(wanted):
        return False
    return numbers_in(line) == pytest.approx(numbers_in(wanted), rel=0.05)


def numbers_in(line):
    return [float(number.replace(",", "")) for number in NUMBER.findall(line)]


@pytest.mark.parametrize(("line", "shown"), SESSIONS, ids=[line for line, _ in SESSIONS])
def test_a_command_prints_what_the_manual_shows(line, shown, monkeypatch):
    monkeypatch.chdir(ROOT)
    assert_shows(CliRunner().invoke(app, line.split()).stdout, shown)


def test_the_tutorials_other_commands_run(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    text = (ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8")
    for line, file in re.findall(r"^curvecast (forecast .*?)(?: > (.*))?$", text, re.MULTILINE):
        result = CliRunner().invoke(app, line.split())
        assert result.exit_code == 0, result.output
        if file:
            Path(file).write_text(result.stdout, encoding="utf-8")
    assert "reach 95% accuracy" in Path("budget.html").read_text(encoding="utf-8")
    assert "reach 95% accuracy" in result.stdout
