"""`runs stop`, `runs retry`, and a job's `retries`."""

import shutil

import pytest

from orgos.core.schedule.dispatch import Result
from orgos.files import lock
from tests import crash
from tests.plant import eventually

FOUNDER = ("--as", "founder")
WORKS_UNTIL_STOPPED = """
    import fcntl
    open(os.environ["ORGOS_USAGE"], "w").write('{"tokens": 7, "cost_usd": 0.25}')
    held = open(f"held-{role}", "w")
    fcntl.flock(held, fcntl.LOCK_EX)
    time.sleep(600)
"""


def at_work(office, role):
    return lock.is_held(office.root / f"held-{role}")


def fail(plant, times):
    """The agent fails so many times, and then does well."""
    plant.work = lambda run: Result("failed", "the API is down") if len(plant.launched) <= times else None


def test_a_stop_from_another_process_ends_that_run_alone_and_keeps_its_cost(office):
    office.agent(WORKS_UNTIL_STOPPED)
    office.write(
        "protocols/schedules.yaml",
        """
        jobs:
          build: {cron: 0 9 * * *, role: cto, prompt: Go., retries: 2}
          count: {cron: 0 9 * * *, role: analyst, prompt: Go.}
        """,
    )
    with office.spawn("tick") as tick:
        try:
            eventually(lambda: at_work(office, "cto") and at_work(office, "analyst"))
            assert "only the founder" in office.act("cmo", "runs", "stop", "cto", code=1)["error"]["message"]
            (run,) = office.json("runs", "--role", "cto")
            stopped = office.json("runs", "stop", run["id"][:-2], *FOUNDER)
            assert (stopped["outcome"], stopped["reason"]) == ("interrupted", "stopped by founder")
            assert (stopped["tokens"], stopped["cost_usd"]) == (7, 0.25)
            assert (at_work(office, "cto"), at_work(office, "analyst")) == (False, True)
            assert office.act("cmo", "runs", "stop", "count")["reason"] == "stopped by cmo"
            assert tick.wait() == 0
        finally:
            tick.terminate()
    assert "has ended already" in office.refused("runs", "stop", run["id"], *FOUNDER)
    assert "cto is not running" in office.refused("runs", "stop", "cto", *FOUNDER)
    office.later(hours=1)
    office.run("tick")
    assert len(office.json("runs")) == 2, "a stopped run is not retried"


@pytest.mark.slow
def test_a_stop_that_is_killed_midway_is_finished_by_the_next_tick(office):
    office.agent(WORKS_UNTIL_STOPPED)
    with office.spawn("run", "cto") as scheduler:
        try:
            eventually(lambda: at_work(office, "cto"))
            assert not crash.survives(office.root, 1, "runs", "stop", "cto", *FOUNDER)
            office.run("tick")
            assert scheduler.wait() == 1
        finally:
            scheduler.terminate()
    assert [run["reason"] for run in office.json("runs")] == ["stopped by founder"]


def test_a_retry_has_the_same_prompt_even_without_the_private_folder(plant):
    fail(plant, times=1)
    failed = plant.json("run", "cto", "--prompt", "Count the geese.", code=1)
    shutil.rmtree(plant.root / ".orgos")
    again = plant.json("runs", "retry", failed["id"], *FOUNDER)
    assert (again["outcome"], again["attempt"], again["why"]) == ("ok", 2, "retry")
    assert "Count the geese." in plant.boots[1]
    assert "only the founder" in plant.act("cmo", "runs", "retry", again["id"], code=1)["error"]["message"]


def test_a_prompt_with_a_secret_is_not_kept(plant, monkeypatch):
    monkeypatch.setenv("ACME_TOKEN", "not-a-real-token")
    run = plant.json("run", "cto", "--prompt", "Use not-a-real-token.")
    assert "was not kept" in plant.refused("runs", "retry", run["id"], *FOUNDER)
    assert "not-a-real-token" not in str(plant.events())


def test_a_retry_by_hand_mends_its_slot_and_emits_once(plant):
    plant.jobs("release: {cron: 0 9 * * *, role: cto, prompt: Cut it., emits: released}")
    plant.write("protocols/signals.yaml", "types:\n  released: {to: cmo}\n")
    fail(plant, times=1)
    (failed,) = plant.json("tick")["runs"]
    assert "the API is down" in plant.run("brief").out
    for attempt in (2, 3):
        again = plant.json("runs", "retry", failed["id"], *FOUNDER)
        assert (again["job"], again["slot"], again["attempt"]) == ("release", failed["slot"], attempt)
    assert "Cut it." in plant.boots[1]
    assert plant.json("brief")["runs"] == []
    assert [signal["type"] for signal in plant.signals().values()] == ["released"]


def test_a_retry_obeys_a_pause(plant):
    run = plant.json("run", "cto")
    plant.run("pause", "cto", *FOUNDER)
    assert "was not run again" in plant.refused("runs", "retry", run["id"], *FOUNDER)
    assert len(plant.launched) == 1


def test_retries_wait_ever_longer_and_only_the_last_failure_counts(plant):
    plant.jobs("release: {cron: 0 9 * * *, role: cto, prompt: Go., retries: 2}")
    fail(plant, times=3)
    for seconds, launched in ((0, 1), (29, 1), (1, 2), (119, 2)):
        plant.later(seconds=seconds)
        plant.run("tick")
        assert (len(plant.launched), plant.json("brief")["runs"]) == (launched, [])
    plant.later(seconds=1)
    plant.ticks(2, hours=2)
    assert [(run["attempt"], run["outcome"]) for run in plant.json("brief")["runs"]] == [(3, "failed")]
    assert len(plant.launched) == 3


def test_a_slot_that_succeeds_at_its_retry_trips_no_brake(plant):
    plant.jobs("often: {cron: 0 * * * *, role: cto, prompt: Go., retries: 1}")
    fail(plant, times=5)
    plant.ticks(6, minutes=30)
    assert plant.outcomes() == ["failed"] * 5 + ["ok"]
    assert plant.told() == []


def test_retries_stay_within_the_budget_and_the_failure_stays_in_view(plant):
    plant.jobs("release: {cron: 0 9 * * *, role: cto, prompt: Go., retries: 5}")
    plant.header("cto", "budget: {day: {runs: 2}}")
    fail(plant, times=9)
    plant.ticks(4, minutes=10)
    assert plant.outcomes() == ["failed", "failed", "blocked"]
    assert "the API is down" in plant.run("brief").out


@pytest.mark.parametrize("written", ["-1", "11", "yes", "1.5"])
def test_a_bad_number_of_retries_is_named(plant, written):
    plant.jobs(f"release: {{cron: 0 9 * * *, role: cto, retries: {written}}}")
    assert "Write 0 to 10" in plant.run("check", code=1).out
