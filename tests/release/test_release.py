"""Programs and files of every release keep working. Each folder here was written by one."""

import json
from pathlib import Path

import pytest
import record

RELEASES = [Path(__file__).parent / commit for commit in ["e2da0a9", "5aee2f5"]]


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    return request.param


def recorded(release, name):
    return json.loads((release / f"{name}.json").read_text())


def leaves(value, path=()):
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(item, (*path, key))
    else:
        yield path, value


def assert_holds(found, expected, **tolerance):
    found = dict(leaves(found))
    for path, value in leaves(expected):
        if isinstance(value, float):
            assert found[path] == pytest.approx(value, nan_ok=True, **tolerance), path
        else:
            assert found[path] == value, path


def test_every_call_still_binds_with_the_same_defaults(release):
    today = record.signatures()
    for name, released in recorded(release, "signatures").items():
        if name in ("Curve", "Plan", "Comparison"):  # The manual never constructs a result.
            continue
        # An argument that was required may gain a default, which no working call can notice.
        required = [each for each in released if each[2] is None]
        today[name] = [
            [*each[:2], None] if [*each[:2], None] in required else each for each in today[name]
        ]
        named = [each for each in released if not each[1].startswith("VAR_")]
        positional = [each for each in named if each[1] != "KEYWORD_ONLY"]
        assert today[name][: len(positional)] == positional, name
        defaults = {(argument, kind): default for argument, kind, default in today[name]}
        for argument, kind, default in named:
            assert (argument, kind) in defaults, (name, argument)
            # None stands for a required argument, which may gain a default.
            assert default in (None, defaults[argument, kind]), (name, argument)
        known = [argument for argument, _, _ in released]
        for added, kind, default in (each for each in today[name] if each[0] not in known):
            assert kind == "KEYWORD_ONLY", (name, added)
            assert default is not None, (name, added)


def test_every_flag_keeps_its_default(release):
    released = recorded(release, "flags")
    # Without the flag, all that a release could read is still raw. Images are not.
    assert released["forecast"].pop("--features") == "'raw'"
    assert_holds(record.flags(), released)


@pytest.mark.parametrize("command", record.COMMANDS)
def test_the_json_keeps_its_keys(release, command):
    def keys(printed):
        paths = (path for path, _ in leaves(printed))
        return {tuple(key for key in path if isinstance(key, str)) for path in paths}

    printed = record.printed_json(command, release)
    assert printed["format"] == 1
    assert keys(recorded(release, command)) <= keys(printed)


@pytest.mark.parametrize("command", ["solve", "solve_npz"])
def test_a_spectrum_file_gives_the_same_curve(release, command):
    assert_holds(record.printed_json(command, release), recorded(release, command), rel=1e-6)


def test_exact_results_stay(release):
    expected = recorded(release, "errors")["exact"]
    assert_holds(record.errors(record.exact_results()), expected, rel=1e-6)


def test_forecasts_inside_a_pilot_stay_within_the_methods_accuracy(release):
    expected = recorded(release, "errors")["approximate"]
    assert_holds(record.errors(record.approximate_results()), expected, rel=0.02)
