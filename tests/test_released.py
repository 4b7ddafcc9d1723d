"""A company that a released version wrote opens, whole, in this one. Never edit or rewrite those in released/."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests import public_surface
from tests.office import Office

RELEASED = sorted((Path(__file__).parent / "released").iterdir())


# The one value that differs on purpose: the founder's requests no longer expire. `expires` was null already for any
# signal that never does, so a script has to expect that.
CHANGED = {"orgos tell cmo Announce --as founder": {".json.expires:str"}}


def holds(found, stored):
    """Later versions may add keys, and nothing else."""
    if isinstance(stored, dict):
        return all(key in found and holds(found[key], value) for key, value in stored.items())
    if isinstance(stored, list):
        return len(found) == len(stored) and all(map(holds, found, stored))
    return found == stored


@pytest.fixture(params=RELEASED, ids=lambda folder: folder.name)
def release(request):
    return request.param


@pytest.fixture
def stored(release, tmp_path, monkeypatch):
    expected = json.loads((release / "expected.json").read_text())
    office = Office(shutil.copytree(release / "acme", tmp_path / "acme"), monkeypatch)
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


def test_every_command_option_route_and_tool_that_it_had_is_there(release, stored):
    office, _ = stored
    then = set((release / "surface.txt").read_text().splitlines())
    now = set(public_surface.lines(office.root))
    assert {line for line in then - now if not line.startswith(public_surface.REQUIRED)} == set()
    for line in now - then:
        if line.startswith(public_surface.REQUIRED):
            # Only what is new may demand something new.
            owner = re.sub(r" (ARGUMENT-\d|-\S+ VALUE|(keyword |\d )?\w+)$", "", line)
            assert owner.removeprefix(public_surface.REQUIRED) not in then, line


@pytest.mark.slow
def test_a_script_that_was_written_for_it_gets_what_it_got(release, stored):
    office, _ = stored
    script = [sys.executable, release / "script.py"]
    ended = subprocess.run(script, cwd=office.root, capture_output=True, text=True, check=False)
    assert ended.returncode == 0, ended.stderr
    now = json.loads(ended.stdout)
    then = json.loads((release / "script.json").read_text())
    lost = {step: set(facts) - set(now[step]) for step, facts in then.items()}
    assert {step: facts for step, facts in lost.items() if facts} == CHANGED
