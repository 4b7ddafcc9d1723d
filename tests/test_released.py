"""A company that a released version wrote opens, whole, in this one. Never edit or rewrite those in released/."""

import json
import shutil
from pathlib import Path

import pytest

from tests.office import Office

RELEASED = sorted((Path(__file__).parent / "released").iterdir())


def holds(found, stored):
    """Later versions may add keys, and nothing else."""
    if isinstance(stored, dict):
        return all(key in found and holds(found[key], value) for key, value in stored.items())
    if isinstance(stored, list):
        return len(found) == len(stored) and all(map(holds, found, stored))
    return found == stored


@pytest.fixture(params=RELEASED, ids=lambda folder: folder.name)
def stored(request, tmp_path, monkeypatch):
    expected = json.loads((request.param / "expected.json").read_text())
    office = Office(shutil.copytree(request.param / "acme", tmp_path / "acme"), monkeypatch)
    office.at(expected["now"])
    monkeypatch.setenv("ORGOS_MACHINE", expected["machine"])
    return office, expected["results"]


def test_it_reads_as_it_did_and_owes_nothing(stored):
    office, results = stored
    for _ in range(2):
        for command, result in results.items():
            assert result
            assert holds(office.json(*command.split()), result), command
        assert office.json("check")["problems"] == []
        office.run("tick")


def test_its_work_goes_on(stored):
    office, _ = stored
    boot = office.run("boot", "cto").out
    assert all(
        words in boot for words in ("日历 feed", "on a copy first", "during the backup", "Build the feed")
    )
    assert office.json("signal", "done", "todo@2", "--as", "cto")["state"] == "done"
    office.act("founder", "decision", "approve", "charge")
    office.later(days=1)
    office.run("tick")
    assert (office.root / "company/briefs/2026-04-09-morning.md").exists()
