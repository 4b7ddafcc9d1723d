"""Meetings whose turns are real processes: across kills, and across machines."""

import itertools
import shutil

import pytest

from tests import crash
from tests.fleet import Fleet
from tests.office import Office
from tests.plant import eventually

pytestmark = pytest.mark.slow

# Each line that it says is its own, and is noted outside the company.
RUNNER = "runners: {default: {kind: command, command: [sh, protocols/speak.sh]}}\n"
SPEAK = (
    'cat > /dev/null; echo "$ORGOS_RUN" >> ../spoke; echo "Said in $ORGOS_RUN on ${ORGOS_MACHINE:-one}."\n'
)


def prepare(office):
    office.append("company/company.yaml", RUNNER)
    office.write("protocols/speak.sh", SPEAK)
    office.write("protocols/schedules.yaml", "jobs: {}\n")


def call(office, rounds):
    return office.act("founder", "meeting", "start", "Plan", "--with", "cpo,cto", "--rounds", rounds)["id"]


def test_a_kill_at_any_point_loses_and_doubles_no_turn(office, tmp_path, monkeypatch):
    prepare(office)
    key = call(office, rounds=1)
    kinds = set()
    for point in itertools.count(1):
        copy = Office(tmp_path / f"kill-{point}" / "acme", monkeypatch)
        shutil.copytree(office.root, copy.root, dirs_exist_ok=True)
        finished = crash.survives(copy.root, point, "tick")

        def ended(copy=copy):
            copy.run("tick")  # a killed run's supervisor may hold its lock a moment longer
            meeting = copy.json("meeting", "show", key)
            return meeting["state"] == "ended" and meeting

        meeting = eventually(ended)
        runs = copy.json("runs")
        assert [run["role"] for run in runs] == ["cpo", "cto", "cpo"], point
        assert [turn["run"] for turn in meeting["turns"]] == [run["id"] for run in runs[:2]]
        words = [*(turn["text"] for turn in meeting["turns"]), meeting["conclusion"] or ""]
        for run, text in zip(runs, words, strict=True):
            times_said = int(run["outcome"] == "ok")
            assert text.count(f"Said in {run['id']}") == times_said, point
            assert copy.read(meeting["path"]).count(f"Said in {run['id']}") == times_said, point
        assert [signal["type"] for signal in copy.signals("--all").values()] == ["conclusion"]
        kinds |= {turn["kind"] for turn in meeting["turns"]}
        if finished:
            break
    assert kinds == {"said", "failed"}


@pytest.fixture
def fleet(tmp_path, monkeypatch):
    fleet = Fleet(tmp_path, monkeypatch)
    prepare(fleet.a)
    fleet.a.append("company/company.yaml", "primary: a\nsync: true\n")
    fleet.a.write("roles/cto.md", "---\nmachine: b\n---\nYou build it.\n")
    fleet.start("b")
    return fleet


def test_members_on_two_machines_meet(fleet):
    a, b = fleet.clones
    key = call(b, rounds=2)
    for clone in (b, a) * 4:
        clone.run("tick")
    fleet.converge()
    meeting = b.json("meeting", "show", key)
    assert [turn["text"][-5:] for turn in meeting["turns"]] == ["on a.", "on b."] * 2
    assert b.read(meeting["path"]).count("Said in") == 5
    assert [signal["type"] for signal in a.signals("--all").values()] == ["conclusion"]


def test_a_silent_machine_is_left_behind_and_its_late_turn_is_kept(fleet):
    a, b = fleet.clones
    key = call(a, rounds=2)
    a.run("tick")
    b.sync()
    b.connect(online=False)
    b.run("tick")
    fleet.later(hours=2)
    a.run("tick")
    assert "cto speaks next, on b." in a.run("meeting", "show", key).out
    fleet.later(hours=1)
    a.run("tick")
    assert a.json("meeting", "show", key)["state"] == "ended"

    b.connect(online=True)
    for clone in (b, a, b):
        clone.run("tick")
    fleet.converge()
    meeting = a.json("meeting", "show", key)
    assert sorted(turn["kind"] for turn in meeting["turns"] if turn["role"] == "cto") == ["absent", "said"]
    assert a.read(meeting["path"]).count("on b.") == 1
    assert [signal["type"] for signal in a.signals("--all").values()].count("conclusion") == 1
