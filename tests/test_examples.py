"""Each example's quick form runs offline, and its theory meets its training."""

import runpy
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[1] / "examples"
HELPERS = {"gallery", "images", "networks"}

# The quick forms have a few dozen features and few trials, so the bounds are wide.
RELATIVE, RATE = 0.2, 0.035


@pytest.mark.parametrize("name", sorted({each.stem for each in EXAMPLES.glob("*.py")} - HELPERS))
def test_an_example_agrees_with_training(name, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLES)
    monkeypatch.setattr(sys, "argv", [name, "--quick", "--out", str(tmp_path / "out.png")])
    gaps = runpy.run_path(str(EXAMPLES / f"{name}.py"))["figure"].gaps
    # These are drawn to show where the paper's recipe fails.
    failing = {label for label in gaps if "paper's curve" in label.lower()}
    assert set(gaps) - failing
    for label in set(gaps) - failing:
        assert gaps[label].size < (RATE if gaps[label].of_rate else RELATIVE), label
    assert not failing or max(gaps[label].size for label in failing) > 2 * RATE
    assert (tmp_path / "out.png").stat().st_size > 5000
