"""Each of the brief's lines on machines goes away by what it says."""

import pytest

from tests.core.reports.test_remedies import lines_with, run_last_command

pytestmark = pytest.mark.slow


@pytest.fixture
def b(fleet):
    """A second machine, to which the primary falls silent after half an hour."""
    fleet.a.replace("company/company.yaml", "silent_after: 30d\n", "")
    return fleet.start("b")[1]


def assert_quiet(clone):
    assert "## Machines" not in clone.run("brief").out


def test_an_old_sync(fleet, b):
    fleet.later(hours=1)
    fleet.a.sync()
    run_last_command(b, "last synced")
    assert_quiet(b)


def test_a_sync_that_failed(b):
    b.connect(online=False)
    b.run("sync", code=1)
    assert lines_with(b, "has not been able to sync")
    b.connect(online=True)
    b.sync()
    assert_quiet(b)


def test_a_primary_that_is_gone(fleet, b):
    for _ in range(5):
        fleet.later(minutes=10)
        b.sync()
    run_last_command(b, "If it is gone")  # takes over its work
    run_last_command(b, "If it is gone")  # forgets it
    assert_quiet(b)
    b.act("founder", "dismiss", "--all")
    assert b.json("brief")["summary"].startswith("Nothing needs you")


def test_work_that_waits_to_move(fleet, b):
    b.append("company/company.yaml", "primary: b\n")
    b.sync()
    assert lines_with(b, "once both have synced")
    fleet.converge()
    assert_quiet(b)


def test_a_file_that_is_held_back(b):
    b.append("roles/cto.md", "And test it.\n")
    b.git("add", "roles/cto.md")
    b.sync()
    assert lines_with(b, "roles/cto.md is not synced")
    b.git("commit", "--message", "Ask for tests")
    b.sync()
    assert_quiet(b)
