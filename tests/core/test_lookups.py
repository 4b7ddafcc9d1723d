"""The topics that look up a few events give what folding all of them does, whatever the past was like."""

import json
import random
import shutil

import pytest

from orgos.core.schedule.failures import FAILING
from orgos.core.schedule.runs import FURTHEST_CLAIMS, JOBS, SLOTS
from orgos.features.brakes import spend
from orgos.features.brakes.failures import STREAKS
from orgos.files import ledger, times

TOPICS = (SLOTS, FURTHEST_CLAIMS, JOBS, FAILING, STREAKS, spend.ACCOUNTS)
ROLES = ("cto", "cmo", "marketer")  # the last is the CMO's earlier id
OUTCOMES = ("ok", "ok", "failed", "timeout", "interrupted", "blocked", "skipped")
START = times.from_iso("2026-01-01T00:00:00+00:00")


class History:
    """A schedule's past, with crashes, retries, two machines and a clock that jumps."""

    def __init__(self, office, seed):
        self.office = office
        self.rng = random.Random(seed)
        self.now = START
        self.n = 0
        self.lines = []
        self.slots = []
        self.runs = []

    def add(self, event, **fields):
        self.n += self.rng.choice((0, 1, 1, 1, 1, 1, 1, 1))  # two machines may give one number
        line = {"id": f"{self.rng.getrandbits(64):x}", "n": self.n, "at": times.iso(self.now), "event": event}
        self.lines.append(json.dumps(line | fields) + "\n")

    def go_on(self):
        self.now += self.rng.choices((1, 9, 30, -40), weights=(8, 8, 2, 1))[0] * times.HOUR
        job = self.rng.choices(("daily", "sweep", "a@b"), weights=(6, 3, 1))[0]
        steps = (self.work, self.retry, self.report_late, self.claim_again, self.run_alone, self.step_in)
        self.rng.choices(steps, weights=(12, 1, 1, 1, 2, 2))[0](job)

    def work(self, job):
        ahead = self.rng.choices((0, -times.DAY, 9 * times.DAY), weights=(20, 2, 1))[0]
        slot = {"job": job, "slot": times.iso(self.now + ahead)}
        self.slots.append(slot)
        self.add("slot.claimed", **slot, roles=["cto"], machine="a", next=times.iso(self.now + times.DAY))
        self.run_and_end(slot)

    def run_and_end(self, slot, why="schedule"):
        run = {**slot, "run": f"r{len(self.runs)}", "role": self.rng.choice(ROLES), "why": why}
        self.runs.append(run)
        if self.rng.random() < 0.9:
            day = times.iso(self.now + self.rng.choice((0, 0, 0, times.DAY)))[:10]
            self.add("run.started", **run, data={"day": day, "max_seconds": 60})
        if self.rng.random() < 0.9:
            self.end(run)
        if slot and self.rng.random() < 0.9:
            self.add("slot.ended", **slot, outcome=self.rng.choice(OUTCOMES))

    def end(self, run):
        self.add("run.ended", **run, outcome=self.rng.choice(OUTCOMES), cost_usd=self.rng.random())

    def retry(self, job):
        if self.slots:
            self.run_and_end(self.rng.choice(self.slots), why="manual")

    def report_late(self, job):
        if self.runs:
            self.end(self.rng.choice(self.runs))

    def claim_again(self, job):
        if self.slots:
            self.add("slot.claimed", **self.rng.choice(self.slots), roles=["cmo"], machine="b")

    def run_alone(self, job):
        self.run_and_end({}, why="manual")

    def step_in(self, job):
        terms = self.rng.choice(("daily", "weekly", "" if job == "sweep" else "daily"))
        event, fields = self.rng.choice(
            [
                ("job.met", {"job": job, "terms": terms, "next": times.iso(self.now + times.HOUR)}),
                ("trouble.dismissed", {"troubles": [f"job:{job}", "role:cto"]}),
                ("brake.lifted", {"brake": "failing", "kind": "failing", "targets": [f"job:{job}"]}),
                ("slot.ended", {"job": job, "slot": ["damaged"], "outcome": "ok"}),
                ("slot.claimed", {"job": job, "slot": times.iso(self.now + 99 * times.DAY), "roles": 7}),
            ]
        )
        self.add(event, **fields)

    def save(self, machine, lines):
        path = self.office.root / f"company/journal/{machine}/2026-01.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a") as file:
            file.writelines(lines)


@pytest.mark.parametrize(
    "seed", [0, 3, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(4, 16))]
)
def test_a_lookup_gives_the_states_of_a_plain_fold(office, monkeypatch, seed):
    monkeypatch.setattr(ledger, "_RECENT", seed % 2 * 5)
    monkeypatch.setattr(spend, "_DAYS_KEPT", 4)
    monkeypatch.setattr(spend, "_DAYS_READ", 5 + seed % 4)
    office.write("roles/cmo.md", "---\naliases: [marketer]\n---\nYou announce it.\n")
    history = History(office, seed)
    rng = history.rng
    unpulled = []
    for _ in range(12):
        for _ in range(rng.choice((2, 30))):
            history.go_on()
        for line in history.lines:
            if rng.random() < 0.05:
                unpulled.append(line)
            else:
                history.save("here", [line])
        history.lines = []
        if rng.random() < 0.4:
            history.save("there", unpulled)
            unpulled = []
        if rng.random() < 0.5:
            shutil.rmtree(office.root / ".orgos", ignore_errors=True)
        office.at(times.iso(history.now - rng.choice((0, 0, times.DAY))))
        with office.company.read() as snap:
            for topic in TOPICS:
                plain = topic._replace(name=f"plain {topic.name} {history.n}", lookup=None)
                assert snap.ledger.live(topic) == snap.ledger.live(plain), topic.name
                for key in snap.ledger.keys(plain, "", limit=20):
                    assert snap.ledger.get(topic, key) == snap.ledger.get(plain, key), key


def test_check_names_a_damaged_run_however_old_it_is(office, monkeypatch):
    monkeypatch.setattr(ledger, "_RECENT", 0)
    history = History(office, seed=0)
    history.add("run.ended", run="old", job="daily", outcome="ok", tokens="many")
    history.n += 10
    history.add("other")
    history.save("here", history.lines)
    (problem,) = office.json("check")["problems"]
    assert (problem["path"], problem["line"]) == ("company/journal/here/2026-01.jsonl", 1)
