"""Thirty days of 31 roles and 44 jobs, on real files, through both kinds of change of the clocks.

The scheduler's own steps run here with agents that take no time. A kill is an exception at a random write:
before it, half-way through it or just after it.
"""

import math
import os
import random
from collections import Counter
from contextlib import suppress
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from orgos.core.schedule import dispatch
from orgos.core.schedule.dispatch import Result
from orgos.core.signals import actions, inbox
from orgos.core.signals.drafts import Draft
from orgos.files import write

HOME = "Europe/Berlin"  # forward on 29 March
AWAY = "Australia/Sydney"  # back on 5 April
ROLES = {f"role{n}": f"team{n % 5}" for n in range(31)}
JOBS = {  # minute, hour, zone, and what it runs
    **{f"own{n}": (n % 2 * 30, 8 + n % 10, HOME, f"role: role{n}") for n in range(31)},
    **{f"team{n}": (0, 19, HOME, f"department: team{n}") for n in range(5)},
    **{f"chore{n}": (0, n, HOME, "command: 'true'") for n in range(3, 8)},
    "in-the-gap": (30, 2, HOME, "command: 'true'"),
    "in-the-repeated-hour": (30, 2, AWAY, "command: 'true'"),
    "brief": (0, 8, HOME, "do: brief"),
}
FIRST = date(year=2026, month=3, day=15)
DAYS = 30
IDLE_FROM = 24  # the day from which nothing is sent or killed
SEED = 3


class Killed(BaseException):
    pass


class Month:
    def __init__(self, plant, monkeypatch):
        self.plant = plant
        self.rng = random.Random(SEED)
        self.risk = 0  # of a kill at each write
        self.launched = []
        self.going = {}
        self.sent = {}
        self.kills = 0
        self._append = write.append
        monkeypatch.setattr(write, "append", self.append)
        monkeypatch.setattr(os, "fsync", lambda descriptor: None)  # only a power cut would tell

    def append(self, path, lines):
        if self.rng.random() >= self.risk:
            return self._append(path, lines)
        self._append(path, "")
        with path.open("a") as file:
            file.write(lines[: self.rng.choice((0, len(lines) // 2, len(lines)))])
        self.kills += 1
        raise Killed

    def launch(self, run, request):
        self.launched.append(run)
        assert not run.role or run.role not in [other.role for other in self.going.values()]
        self.going[run.id] = run

    def tick(self):
        with suppress(Killed), self.plant.company.write() as tx:
            while True:
                dispatch.step(tx, math.inf, lambda run: run.id in self.going, self.launch)
                if not self.going:
                    break
                for run in list(self.going.values()):
                    self.work(tx, run)
                    dispatch.finish(tx, self.going.pop(run.id), Result("ok"))
        self.going.clear()

    def work(self, tx, run):
        tx.actor = run.role
        for signal in inbox.open_for(tx, run.role) if run.role else ():
            actions.done(tx, signal.id)
            if signal.type == "ask":
                actions.send(
                    tx, Draft(to=(self.rng.choice(list(ROLES)),), title="Handed on", expires="never")
                )
        tx.actor = ""

    def send(self):
        name = f"ask{len(self.sent)}"
        to = self.rng.choice([*ROLES, "team0", "role1, role2"])
        header = (
            f"type: ask\nto: {to}\npriority: {self.rng.choice(('critical', 'high', 'low'))}\nexpires: never"
        )
        self.sent[name] = to
        self.plant.write(f"signals/{name}.md", f"---\n{header}\n---\nAsk number {len(self.sent)}.\n")


@pytest.mark.slow
def test_a_month_with_kills_and_downtime(plant, monkeypatch):
    for file in (plant.root / "roles").rglob("*.md"):
        file.unlink()
    for role, team in ROLES.items():
        plant.header(role, f"department: {team}")
    plant.write("company/company.yaml", plant.read("company/company.yaml").replace("UTC", HOME))
    plant.jobs(
        *(f"{job}: {{cron: '{m} {h} * * *', tz: {tz}, {what}}}" for job, (m, h, tz, what) in JOBS.items())
    )
    assert (len(ROLES), len(JOBS)) == (31, 44)
    month = Month(plant, monkeypatch)
    start = datetime(2026, 3, 15, tzinfo=ZoneInfo(HOME))
    plant.at(start.isoformat())
    while (day := (plant.now - start).days) < DAYS:
        month.tick()
        month.risk = 0.012 if day < IDLE_FROM else 0
        if day < IDLE_FROM and month.rng.random() < 0.3:
            month.send()
        if month.rng.random() < 0.005:
            (plant.root / ".orgos/cache.db").unlink()
        down = day < IDLE_FROM - 4 and month.rng.random() < 0.012
        plant.later(minutes=month.rng.randint(1500, 4000) if down else month.rng.randint(10, 200))
    month.tick()

    rows = plant.json("runs")
    assert {row["outcome"] for row in rows} == {"ok", "skipped", "missed", "interrupted"}
    assert month.kills > 20
    # Every slot has one outcome: it was missed, or it ended once with one row for each of its roles.
    ended = [(e["job"], e["slot"]) for e in journalled(plant, "slot.ended")]
    slots = ended + [(row["job"], row["slot"]) for row in rows if row["outcome"] == "missed"]
    assert sorted((job, datetime.fromisoformat(at).timestamp()) for job, at in slots) == expected(
        start, plant.now
    )
    assert max(Counter((r["job"], r["slot"], r["role"]) for r in rows if r["job"]).values()) == 1
    assert max(Counter((r.job, r.slot, r.role) for r in month.launched if r.job).values()) == 1
    assert {run.id for run in month.launched} <= {row["id"] for row in rows}
    # No signal is lost, and once all are done nobody is launched.
    signals = plant.signals("--all")
    assert {signal["state"] for signal in signals.values()} == {"done"}
    assert all(len(signals[name]["notes"]) == len(to.split(",")) for name, to in month.sent.items())
    assert (
        max(run.started for run in month.launched if run.role) < start.timestamp() + (IDLE_FROM + 3) * 86400
    )


def journalled(plant, name):
    """Through the journal's own reader, since kills have torn some lines."""
    with plant.company.read() as snap:
        return [line.data for line in snap.journal.lines() if line.name == name]


def expected(start, end):
    """Worked out from the calendar, with no cron library."""
    slots = []
    for job, (minute, hour, zone, _) in JOBS.items():
        for day in (FIRST + timedelta(n) for n in range(DAYS + 2)):
            skipped = (zone, day, hour) == (HOME, date(2026, 3, 29), 2)
            at = datetime(
                day.year, day.month, day.day, *(3, 0) if skipped else (hour, minute), tzinfo=ZoneInfo(zone)
            )
            slots += [(job, at.timestamp())] * (start.timestamp() <= at.timestamp() <= end.timestamp())
    return sorted(slots)
