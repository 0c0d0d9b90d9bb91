import sys
from types import SimpleNamespace

import pytest

import curvecast as cc

CALLS = {
    "forecast": lambda X, y, **options: cc.forecast(X, y, [50, 100], **options),
    "samples_needed": lambda X, y, **options: cc.samples_needed(X, y, 1.0, **options),
    "compare": lambda X, y, **options: cc.compare({"a": X, "b": X[:, :9]}, y, [50], **options),
    "measure": lambda X, y, **options: cc.measure(X, y, [50], lam=1, trials=2, **options),
}


@pytest.mark.parametrize("call", CALLS)
def test_a_terminal_shows_a_bar_only_when_asked(call, regression, capsys, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    CALLS[call](*regression)
    assert capsys.readouterr() == ("", "")
    CALLS[call](*regression, progress=True)
    out, err = capsys.readouterr()
    assert not out
    assert "100%" in err


def test_a_pipe_gets_no_bar(regression, capsys):
    CALLS["forecast"](*regression, progress=True)
    assert not "".join(capsys.readouterr()).strip()


def test_a_notebook_gets_a_bar_before_any_work(regression, monkeypatch):
    shown = []

    def display(html, display_id):
        shown.append(html)
        return SimpleNamespace(update=shown.append)

    monkeypatch.setattr("rich.console._is_jupyter", lambda: True)
    monkeypatch.setitem(sys.modules, "IPython.display", SimpleNamespace(display=display, HTML=str))
    CALLS["forecast"](*regression, progress=True)
    assert "<progress >" in shown[0]
    assert 'value="2" max="2"' in shown[-2]
    assert not shown[-1]
