"""Nothing is lost or doubled: under contention, `kill -9`, and any order of edits."""

import random
import shutil
import subprocess
import sys
from collections import Counter
from itertools import count

import pytest

from tests import crash

ROUTES = """\
types:
  job: {to: cto, then: next, escalate_to: cmo, sla: 1h, expires: 2d}
  next: {to: cpo, expires: never}
"""
WORKER = """
import sys
from orgos.cli.main import run
for round in range(5):
    key = f"w{sys.argv[1]}-{round}"
    assert run(["signal", "send", "--type", "job", "--title", key]) == 0
    assert run(["signal", "send", "--to", "cmo", "--title", "shared", "--key", "shared"]) == 0
    assert run(["signal", "done", key, "--as", "cto"]) == 0
    assert run(["signal", "done", "contested", "--as", "cto"]) == 0
"""


def census(office):
    """How many signals there are of each type and state, having checked that the files agree."""
    signals = office.signals("--all").values()
    files = {str(file.relative_to(office.root)) for file in (office.root / "signals").rglob("*.md")}
    assert Counter(s["path"] for s in signals if s["state"] != "withdrawn") == Counter(files)
    assert all(
        s["path"].startswith("signals/archive/") == (s["state"] in ("done", "expired")) for s in signals
    )
    return Counter((signal["type"], signal["state"]) for signal in signals)


@pytest.mark.slow
def test_sixteen_processes_lose_and_duplicate_nothing(office):
    office.write("protocols/signals.yaml", ROUTES)
    office.write("signals/contested.md", "Type: job\n\nEveryone consumes this")
    office.run("boot", "cto")
    workers = [
        subprocess.Popen([sys.executable, "-c", WORKER, str(n)], stdout=-3, stderr=-1, text=True)
        for n in range(16)
    ]
    for worker in workers:
        errors = worker.communicate()[1]
        assert worker.returncode == 0, errors
    assert census(office) == {("job", "done"): 81, ("next", "open"): 81, ("message", "open"): 1}
    assert len(office.events("signal.consumed")) == 81
    assert [event["n"] for event in office.events()] == list(range(1, len(office.events()) + 1))


@pytest.mark.parametrize(
    ("command", "hours", "results"),
    [
        (
            "signal send --to cmo --title x",
            0,
            [{("job", "open"): 1}, {("job", "open"): 1, ("message", "open"): 1}],
        ),
        ("signal done a --as cto", 0, [{("job", "open"): 1}, {("job", "done"): 1, ("next", "open"): 1}]),
        (
            "signal reply a ok --as cto",
            0,
            [{("job", "open"): 1}, {("job", "done"): 1, ("next", "open"): 1, ("reply", "open"): 1}],
        ),
        ("boot cpo", 2, [{("job", "open"): 1, ("escalation", "open"): 1}]),
        ("boot cpo", 48, [{("job", "expired"): 1}]),
    ],
)
@pytest.mark.slow
def test_after_a_kill_at_any_point_the_next_command_finishes_the_job(
    office, tmp_path, command, hours, results
):
    office.write("protocols/signals.yaml", ROUTES)
    office.write("signals/a.md", "Type: job\nFrom: cpo\n\nHello")
    office.run("boot", "cto")
    office.later(hours=hours)
    original = office.root
    for point in count(1):
        office.root = shutil.copytree(original, tmp_path / str(point))
        finished = crash.survives(office.root, point, *command.split())
        office.run("boot", "cmo")
        assert census(office) in (results[-1:] if finished else results), point
        assert office.json("check")["problems"] == []
        if finished:
            break
    assert point > 5


@pytest.mark.slow
def test_a_job_killed_at_any_point_emits_once_or_is_interrupted(office, tmp_path):
    office.write("protocols/signals.yaml", ROUTES)
    office.write(
        "protocols/schedules.yaml",
        "jobs:\n  j: {cron: 0 9 * * *, command: [sh, -c, 'echo >> ran'], emits: next}\n",
    )
    original = office.root
    seen = set()
    for point in count(1):
        office.root = shutil.copytree(original, tmp_path / str(point))
        finished = crash.survives(office.root, point, "tick")
        office.run("tick")
        (outcome,) = (run["outcome"] for run in office.json("runs"))
        seen.add(outcome)
        assert census(office)["next", "open"] == (outcome == "ok"), point
        assert (office.root / "ran").exists() or outcome == "interrupted"
        assert not (office.root / "ran").exists() or office.read("ran") == "\n"
        if finished:
            break
    assert seen == {"ok", "interrupted"}


class Person:
    """Edits `signals/` at random, and remembers every version of every file."""

    def __init__(self, office, seed):
        self.office = office
        self.rng = random.Random(seed)
        self.serial = count()
        self.folder = office.root / "signals"
        self.kept = set()
        self.bin = []

    def pick(self):
        return self.rng.choice(sorted(self.folder.glob("n?.md")) or [None])

    def free(self):
        return self.rng.choice(
            [file for n in range(4) if not (file := self.folder / f"n{n}.md").exists()] or [None]
        )

    def save(self, file, content):
        if file.exists():
            self.kept.discard(file.read_bytes())
        self.kept.add(content)
        self.office.write(f"signals/{file.name}", content)

    def create(self):
        if file := self.free():
            self.save(file, f"\ufeff---\r\ntype: job\r\n---\r\nSignal {next(self.serial)}\r\n".encode())

    def edit(self):
        if file := self.pick():
            key = self.rng.choice(
                [b"status: done", b"status: cancelled", b"priority: low", b"sla: 24", b"sla: 5h"]
            )
            body = file.read_bytes().rpartition(b"---\r\n")[2]
            self.save(file, b"---\r\ntype: job\r\n" + key + b"\r\n---\r\n" + body)

    def rename(self):
        if (file := self.pick()) and (target := self.free()):
            file.rename(target)

    def delete(self):
        if file := self.pick():
            self.bin.append((file, file.read_bytes()))
            self.kept.discard(file.read_bytes())
            file.unlink()

    def restore(self):
        if self.bin and not self.bin[-1][0].exists():
            self.save(*self.bin.pop())

    def consume(self):
        if file := self.pick():
            self.office.run("signal", "done", f"signals/{file.name}", "--as", "founder", code=None)

    def reopen(self):
        closed = [
            key
            for key, s in self.office.signals("--all").items()
            if s["type"] == "job" and s["state"] != "open"
        ]
        if closed:
            self.office.run("signal", "reopen", self.rng.choice(closed), "--as", "founder", code=None)

    def wait(self):
        self.office.later(hours=self.rng.choice([1, 2, 30]))

    def lose_cache(self):
        shutil.rmtree(self.office.root / ".orgos", ignore_errors=True)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.slow
def test_any_order_of_edits_keeps_each_signal_in_one_state_and_each_byte_as_written(office, seed):
    office.write("protocols/signals.yaml", ROUTES)
    person = Person(office, seed)
    moves = "create create create edit rename delete restore consume consume reopen wait lose_cache".split()
    for _ in range(50):
        for move in person.rng.choices(moves, k=person.rng.randint(1, 3)):
            getattr(person, move)()
        foreseen = {key: s["state"] for key, s in office.signals("--all").items() if s["type"] == "job"}
        office.run("state", "refresh")
        signals = office.signals("--all")
        assert foreseen == {key: s["state"] for key, s in signals.items() if s["type"] == "job"}
        bad = {
            problem["path"]
            for problem in office.json("check", code=None)["problems"]
            if problem["severity"] == "error"
        }
        opened = [s["path"] for s in signals.values() if s["state"] == "open"]
        assert len(opened) == len(set(opened))
        assert {*opened, *bad} == {f"signals/{file.name}" for file in person.folder.glob("*.md")}
        assert person.kept <= {file.read_bytes() for file in person.folder.rglob("*.md")}
        finished = {event["signal"] for event in office.events("signal.closed") if event["how"] == "done"}
        followed = Counter(s["cause"] for s in signals.values() if s["type"] == "next")
        assert followed == Counter(key for key in finished if not key.startswith(("next-", "escalation-")))
        assert set(Counter(s["cause"] for s in signals.values() if s["type"] == "escalation").values()) <= {1}
