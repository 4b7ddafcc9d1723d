"""An assignee is woken when its task's last dependency is out of the way."""

import shutil
from itertools import count

import pytest

from tests import crash
from tests.features.tasks.steps import do
from tests.fleet import Fleet


def task(office, name, status="approved", assignee="", needs=""):
    header = f"title: {name}\nstatus: {status}\nassignee: {assignee}\ndepends_on: [{needs}]\n"
    office.write(f"company/tasks/{name}.md", f"---\n{header}---\n")


def unblocked(office, *options):
    return [
        signal["title"] for signal in office.signals(*options).values() if signal["type"] == "task-unblocked"
    ]


@pytest.fixture
def waiting(plant):
    """cmo's `post` waits for `feed` and `logo`."""
    task(plant, "feed")
    task(plant, "logo")
    task(plant, "post", assignee="cmo", needs="feed, logo")
    plant.ticks(count=2, minutes=1)
    plant.launched.clear()
    return plant


@pytest.mark.parametrize(
    "free",
    [
        lambda office: do(office, "founder", "close", "logo", "--summary", "Drawn"),
        lambda office: task(office, "logo", "done"),
        lambda office: task(office, "logo", "cancelled"),
        lambda office: task(office, "post", assignee="cmo"),
    ],
    ids=["command", "hand", "cancelled", "no longer needed"],
)
def test_the_last_dependency_wakes_the_assignee_once(waiting, free):
    task(waiting, "feed", "done")
    waiting.ticks(minutes=1)
    assert waiting.woken == []
    free(waiting)
    waiting.ticks(minutes=1)
    shutil.rmtree(waiting.root / ".orgos")
    waiting.ticks(minutes=1)
    assert (waiting.woken, unblocked(waiting, "--all")) == (["cmo"], ["Unblocked: post"])


def test_the_signal_goes_when_it_is_no_longer_true(waiting):
    task(waiting, "feed", "done")
    for status, expected in (("done", 1), ("approved", 0), ("done", 1)):
        task(waiting, "logo", status)
        waiting.run("boot", "cmo")
        assert len(unblocked(waiting)) == expected
    do(waiting, "cmo", "claim", "post")
    do(waiting, "cmo", "release", "post")
    assert (unblocked(waiting), len(unblocked(waiting, "--all"))) == ([], 2)


def test_many_are_told_in_one_signal_and_a_proposal_in_none(office):
    task(office, "feed")
    task(office, "idea", "pending", assignee="cto", needs="feed")
    for number in range(12):
        task(office, f"post-{number}", assignee="cmo", needs="feed")
    do(office, "founder", "close", "feed", "--summary", "Built")
    assert unblocked(office) == ["12 tasks are unblocked"]


@pytest.mark.slow
def test_a_role_works_through_a_chain_of_its_own_without_a_brake(plant):
    for number in range(6):
        task(plant, f"step{number}", assignee="cto", needs=f"step{number - 1}" if number else "")
    plant.write("company/company.yaml", "name: Acme\ntimezone: UTC\n")
    plant.agent("""
        for signal in orgos("signal", "list", "--for", role):
            orgos("signal", "done", signal["id"])
        for task in orgos("task", "ready")[:1]:
            orgos("task", "close", task["id"], "--summary", "Done")
    """)
    plant.ticks(count=6, minutes=1)
    assert ({task["status"] for task in plant.json("task", "list")}, plant.brakes()) == ({"done"}, [])


@pytest.mark.slow
def test_dependencies_closed_on_two_machines_are_told_once(tmp_path, monkeypatch):
    fleet = Fleet(tmp_path, monkeypatch)
    task(fleet.a, "feed")
    task(fleet.a, "logo")
    task(fleet.a, "post", assignee="cmo", needs="feed, logo")
    fleet.a.run("boot", "cmo")
    a, b = fleet.start("b")
    for clone, name in ((a, "feed"), (b, "logo")):
        task(clone, name, "done")
        clone.run("boot", "cmo")
    fleet.converge()
    for clone in (a, b):
        clone.run("boot", "cmo")
    fleet.converge()
    assert unblocked(a, "--all") == unblocked(b, "--all") == ["Unblocked: post"]


@pytest.mark.slow
def test_a_kill_at_any_point_leaves_one_signal(office, tmp_path):
    task(office, "feed")
    task(office, "post", assignee="cmo", needs="feed")
    office.run("boot", "cmo")
    task(office, "feed", "done")
    original = office.root
    for point in count(1):
        office.root = shutil.copytree(original, tmp_path / f"copy-{point}")
        finished = crash.survives(office.root, point, "boot", "cto")
        office.run("boot", "cto")
        assert unblocked(office, "--all") == ["Unblocked: post"]
        if finished:
            break
