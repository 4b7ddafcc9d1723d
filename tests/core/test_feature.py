"""A feature that fails stops nothing else, and mypy checks what joins it to the core."""

import pytest

from orgos import app
from orgos.core.feature import Feature


def with_broken(method, monkeypatch):
    def fail(*arguments):
        raise KeyError("a secret")

    broken = type("Broken", (Feature,), {method: fail})()
    monkeypatch.setattr(app, "FEATURES", [broken, *app.FEATURES])
    return broken


def take_log(plant):
    log = plant.root / ".orgos/faults.log"
    text = log.read_text()
    log.unlink()
    return text


@pytest.mark.parametrize(
    "method",
    [
        "housekeep",
        "before_tick",
        "slow_work",
        "after_tick",
        "paused_jobs",
        "requests",
        "run_data",
        "run_started",
        "run_ended",
        "after_step",
        "boot_parts",
        "problems",
        "queue_items",
        "arrange_queue",
        "brief_sections",
    ],
)
def test_a_feature_that_raises_is_in_the_brief_and_all_else_goes_on(plant, monkeypatch, method):
    with_broken(method, monkeypatch)
    plant.jobs(
        "daily: {cron: '0 9 * * *', role: cto, prompt: Work.}", "brief: {cron: '0 9 * * *', do: brief}"
    )
    plant.urgent("cmo")
    plant.run("tick")
    assert sorted(plant.woken) == ["cmo", "cto"]
    assert plant.outcomes() == ["ok", "ok", "ok"]
    assert "The broken feature failed" in plant.run("brief").out
    assert "KeyError" in take_log(plant)
    assert "a secret" not in str(plant.events())


def test_a_fault_is_journalled_once_and_stays_until_it_is_dismissed(plant, monkeypatch):
    broken = with_broken("after_step", monkeypatch)
    plant.ticks(3, minutes=1)
    assert len(plant.events("trouble.raised")) == 1
    app.FEATURES.remove(broken)
    take_log(plant)
    assert [warning["id"] for warning in plant.json("brief")["warnings"]] == ["feature-broken"]
    plant.act("founder", "dismiss", "feature-broken")
    assert plant.json("brief")["warnings"] == []


def test_a_veto_that_fails_starts_no_run_and_loses_none(plant, monkeypatch):
    broken = with_broken("veto", monkeypatch)
    plant.jobs("daily: {cron: '0 9 * * *', role: cto, prompt: Work.}")
    plant.run("tick")
    assert plant.woken == []
    assert "The broken feature failed" in plant.run("brief").out
    take_log(plant)
    app.FEATURES.remove(broken)
    plant.run("tick")
    assert plant.woken == ["cto"]


JOINTS = """
from orgos.core.feature import Feature, override
from orgos.core.schedule.events import RunEnded
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction

class Mine(Feature):
    @override
    def has_work(self, snap: Snapshot, role: str) -> bool:
        return snap.latest(RunEnded, {RunEnded.role: role}) is None

    @override
    def housekeep(self, tx: Snapshot, extra: int) -> None: ...  # wrong

    @override
    def after_steps(self, tx: Transaction) -> None: ...  # wrong

def use(tx: Transaction) -> None:
    tx.record(RunEnded(run="a", outcome="ok"))
    tx.record(RunEnded(run="a", outcome="fine"))  # wrong
    tx.record(RunEnded(outcome="ok"))  # wrong
    tx.latest(RunEnded, {RunEnded.who: "cto"})  # wrong
    print([event.cost for event in tx.journal.select(RunEnded)])  # wrong
"""


@pytest.mark.slow
def test_mypy_refuses_a_wrong_method_and_a_wrong_field(tmp_path, monkeypatch, pytestconfig):
    api = pytest.importorskip("mypy.api")
    file = tmp_path / "mine.py"
    file.write_text(JOINTS)
    monkeypatch.chdir(pytestconfig.rootpath)
    report, _, _ = api.run([str(file)])
    refused = {int(line.split(":")[1]) for line in report.splitlines() if ": error:" in line}
    wrong = {number for number, line in enumerate(JOINTS.splitlines(), 1) if line.endswith("# wrong")}
    assert refused == wrong, report
