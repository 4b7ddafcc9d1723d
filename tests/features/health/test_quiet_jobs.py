import os
import subprocess

import pytest

from orgos.core.schedule.dispatch import Result
from orgos.features.health import readings as machine

HEALTH = "health: {cron: '0 * * * *', do: health}"
BEAT = "beat: {cron: '0 * * * *', do: heartbeat, role: cto}"


def test_a_real_zombie_and_a_real_disk_cross_their_thresholds(plant):
    plant.append("company/company.yaml", "health: {disk: 0%, memory: 100, load: 9999, zombies: 1}\n")
    plant.jobs(HEALTH)
    with subprocess.Popen(["true"]) as child:
        os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOWAIT)
        plant.ticks(count=2, hours=1)
    (signal,) = plant.signals().values()
    assert (signal["type"], signal["to"]) == ("metric-anomaly", ["founder"])
    assert [word in signal["title"] for word in ("disk", "zombies", "memory")] == [True, True, False]
    assert 0 < plant.events("health.measured")[0]["memory"] < 100


def test_each_crossing_is_told_once_to_the_types_recipients(plant, monkeypatch):
    readings = iter([50, 91, 95, 89, 92, 60, 93])
    monkeypatch.setattr(machine, "measure", lambda root: {"disk": next(readings)})
    plant.write("protocols/signals.yaml", "types: {metric-anomaly: {to: cto}}")
    plant.jobs(HEALTH)
    plant.ticks(count=7, hours=1)
    told = [(signal["to"], signal["title"].split()[2]) for signal in plant.signals().values()]
    assert told == [(["cto"], "91%"), (["cto"], "93%")]


def test_the_digest_gives_the_trend(plant, monkeypatch):
    monkeypatch.setattr(machine, "measure", lambda root: {"disk": 10.0 * plant.now.day})
    plant.jobs("health: {cron: '0 8 * * *', do: health}", "digest: {cron: '0 9 * * *', do: health-digest}")
    plant.at("2026-04-05T08:00")
    for _ in range(3):
        plant.ticks(count=1, hours=1)
        plant.ticks(count=1, hours=23)
    row = "| disk (% full) | 70.0 | 70.0 | 70.0 | 60.0 | 55.0 | +10.0 a day |"
    assert row in plant.read("company/briefs/2026-04-07-health.md")
    assert plant.signals() == {}


def test_a_heartbeat_is_silent_when_all_is_well_and_says_a_fault_once(plant):
    plant.write("company/memory/cto/HEARTBEAT.md", "- Is the site up?\n")
    plant.jobs(BEAT)
    answers = iter(
        ["**HEARTBEAT_OK**", "All checked. HEARTBEAT_OK.", "The site is down.", "The site is down."]
    )
    plant.work = lambda run: Result("ok", output=next(answers))
    plant.ticks(count=2, hours=1)
    assert "Is the site up?" in plant.boots[0]
    assert (plant.signals(), plant.json("brief")["queue"]) == ({}, [])
    plant.ticks(count=2, hours=1)
    assert [(s["to"], s["title"]) for s in plant.signals().values()] == [
        (["founder"], "cto: The site is down.")
    ]


def test_an_empty_checklist_calls_no_model_and_a_missing_one_is_named(plant):
    plant.jobs(BEAT)
    assert "company/memory/cto/HEARTBEAT.md" in plant.run("check").out
    plant.ticks(count=1, hours=1)
    plant.write("HEARTBEAT.md", "\ufeff# Checks\r\n<!-- none\r\nyet -->\r\n- [ ]\r\n")
    plant.run("tick")
    assert (plant.woken, plant.outcomes()) == ([], ["failed", "skipped"])


@pytest.mark.parametrize(
    "answer",
    [
        "Database is DOWN. Not HEARTBEAT_OK",
        "HEARTBEAT_OK for disk.\nBut the database is DOWN",
        "The database is DOWN.\nHEARTBEAT_OK",
        "HEARTBEAT_OK?",
        "❌ HEARTBEAT_OK",
        "",
    ],
)
def test_only_a_plain_all_is_well_is_silent(plant, answer):
    plant.write("company/memory/cto/HEARTBEAT.md", "- Is the database up?\n")
    plant.jobs(BEAT)
    plant.work = lambda run: Result("ok", output=answer)
    plant.run("tick")
    assert [signal["to"] for signal in plant.signals().values()] == [["founder"]]


@pytest.mark.parametrize(
    ("checklist", "outcome"),
    [
        ("# Template\n\n```markdown\n# Keep this empty.\n```\n", "skipped"),
        ("---\ntitle: Template\nread_when:\n  - Starting\n---\n# Checks\n~~~md\n# None\n~~~\n", "skipped"),
        ("# Checks\n---\nsummary: None yet\n---\n%% later %%\n1.\ntasks: []\n", "skipped"),
        ("Checks\n======\n## Related\n- [Heartbeat config](/gateway/config-agents)\n", "skipped"),
        ("```markdown\n- Is the site up?\n```\n", "ok"),
        ("```check the site```\n", "ok"),
        ("---\n- Is the site up?\n---\n", "ok"),
        ("---\ntasks:\n  - prompt: Is the site up?\n---\n", "ok"),
        ("---\ntitle: Never closed\nIs the site up?\n", "ok"),
        ("#12 must be merged by Friday\n", "ok"),
    ],
)
def test_scaffolding_is_no_check_but_a_check_inside_it_is(plant, checklist, outcome):
    plant.write("company/memory/cto/HEARTBEAT.md", checklist)
    plant.jobs(BEAT)
    plant.run("tick")
    assert plant.outcomes() == [outcome]
