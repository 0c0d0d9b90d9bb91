"""The manual's code runs, and so do the examples."""

import re
import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def samples(page):
    return re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), flags=re.DOTALL)


PAGES = [page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if samples(page)]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_samples_print_results(page, capsys):
    exec("\n".join(samples(page)), {})
    assert "test_error" in capsys.readouterr().out


@pytest.mark.parametrize("script", sorted(ROOT.glob("examples/*.py")), ids=lambda path: path.name)
def test_an_example_draws_its_figure(script, tmp_path, monkeypatch):
    monkeypatch.setattr("sys.argv", [str(script), str(tmp_path / "figure.png")])
    runpy.run_path(str(script))
    assert (tmp_path / "figure.png").read_bytes().startswith(b"\x89PNG")
