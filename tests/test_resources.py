import sys

import pytest

from curvecast import resources

VERSIONS = {
    "2": ("0::/jobs/own", "", "memory.max", "memory.current", "", "max"),
    "1": (
        "4:memory:/jobs/own",
        "memory",
        "memory.limit_in_bytes",
        "memory.usage_in_bytes",
        "total_",
        str(2**63),
    ),
}


@pytest.mark.skipif(sys.platform != "linux", reason="Control groups are Linux's.")
@pytest.mark.parametrize("limited", ["", "jobs", "jobs/own"])
@pytest.mark.parametrize("version", VERSIONS)
def test_free_memory_is_within_a_containers_limit(version, limited, tmp_path, monkeypatch):
    line, controller, limit, use, prefix, unlimited = VERSIONS[version]
    (tmp_path / "own").write_text(f"2:cpu:/\n{line}\n")
    for group in ("", "jobs", "jobs/own"):
        folder = tmp_path / controller / group
        folder.mkdir(exist_ok=True)
        (folder / limit).write_text("9000\n" if group == limited else unlimited)
        (folder / use).write_text("5000\n")
        (folder / "memory.stat").write_text(f"anon 4300\n{prefix}inactive_file 700\n")
    monkeypatch.setattr(resources, "_OWN_CGROUPS", tmp_path / "own")
    monkeypatch.setattr(resources, "_CGROUPS", tmp_path)
    assert resources.free_memory() == 9000 - 4300
