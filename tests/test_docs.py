"""The manual's code runs."""

import re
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
