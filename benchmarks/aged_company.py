"""A company with a long past: one day of work is really done, and its journal is copied to each day before it.

The copies have their own times and ids. Their archived signals and saved briefs have no files: no command that is
measured opens one.
"""

import json
import math
import random
import re
import shutil
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

from benchmarks.company import ROLES, furnish, prose, write
from orgos import app
from orgos.core.boot import steps
from orgos.core.company import Company
from orgos.core.reports import brief
from orgos.core.schedule import dispatch
from orgos.core.signals import actions, inbox
from orgos.core.signals.drafts import Draft
from orgos.core.signals.events import Sending
from orgos.features.tasks import leases, moves
from orgos.files import times

LAST_DAY = date(2026, 4, 6)
MIDNIGHT = datetime(LAST_DAY.year, LAST_DAY.month, LAST_DAY.day, tzinfo=UTC).timestamp()
NOW = times.iso(MIDNIGHT + times.DAY + times.HOUR)  # for ORGOS_NOW. No job is due.
SIGNALS_A_RUN = (1, 1, 1, 2)
TASKS_A_DAY = 5
OPEN_SIGNALS = 200
OPEN_TASKS = 50
_ID_KEYS = ("id", "run", "signal", "task", "lease")
_DATE = r"\d{4}-\d\d-\d\d"
_EPOCH_SECONDS = r"(?<= )17\d{8}(?=\.)"


class _Day:
    """Every job's slot, with agents that boot, empty their inbox and hand work on."""

    def __init__(self, root: Path) -> None:
        self.now = MIDNIGHT
        self.rng = random.Random(3)
        self.company = Company(root, app.all_features, lambda zone: self.now)

    def work(self) -> None:
        for minute in sorted({0, *(hour * 60 for hour in (8, 9, 15, 21, 23)), *self._roles_minutes()}):
            self.now = MIDNIGHT + minute * times.MINUTE
            self._tick()
        for role in ROLES[:TASKS_A_DAY]:
            with self.company.write(role) as tx:
                steps.boot(tx, role)
                task = moves.add(tx, prose(self.rng, 5), prose(self.rng, 60), assignee=role)
            leases.claim(self.company, role, task.id)
            with self.company.act(role) as tx:
                moves.close(tx, task.id, prose(self.rng, 12))
        with self.company.write() as tx:
            for role in (*ROLES, "founder"):
                self._empty_inbox(tx, role)

    def _roles_minutes(self):
        return [(10 + number % 8) * 60 + number for number in range(len(ROLES))]

    def _tick(self) -> None:
        started = []
        with self.company.write() as tx:
            while True:
                dispatch.step(tx, math.inf, lambda run: True, lambda run, request: started.append(run))
                if not started:
                    return
                while started:
                    self._run(tx, started.pop())

    def _run(self, tx, run) -> None:
        rng = self.rng
        if run.role:
            steps.boot(tx, run.role, run)
            self._empty_inbox(tx, run.role)
            for _ in range(rng.choice(SIGNALS_A_RUN)):
                actions.send(tx, Draft(to=(rng.choice(ROLES),), title=prose(rng, 5), body=prose(rng, 60)))
            tx.actor = ""
        elif run.job == "morning-brief":
            brief.save(tx, "morning", brief.compose(tx))
        result = dispatch.Result("ok", output=prose(rng, 30), tokens=rng.randrange(400_000), cost_usd=0.2)
        dispatch.finish(tx, run, result)

    def _empty_inbox(self, tx, role: str) -> None:
        tx.actor = role
        for signal in inbox.open_for(tx, role):
            actions.done(tx, signal.id, note=prose(self.rng, 10))


def work_one_day(root: Path) -> Path:
    furnish(root)
    jobs = (root / "protocols/schedules.yaml").read_text()
    write(root, "protocols/schedules.yaml", re.sub(r"(role|department):", r"prompt: Go, \1:", jobs))
    _Day(root).work()
    write(root, "protocols/schedules.yaml", jobs)
    shutil.rmtree(root / ".orgos")
    return root


class _Copier:
    """The day's lines as they would have been some days earlier."""

    def __init__(self, lines: list[str]) -> None:
        self.events = [json.loads(line) for line in lines]
        self.ids = {event[key] for event in self.events for key in _ID_KEYS if key in event}
        longest_first = "|".join(sorted(map(re.escape, self.ids), key=len, reverse=True))
        changing = re.compile(rf'((?<="n": )\d+|{longest_first}|{_DATE}|{_EPOCH_SECONDS})')
        self.pieces = [changing.split(line) for line in lines]
        changing_words = {word for pieces in self.pieces for word in pieces[1::2]}
        self.numbers = {word for word in changing_words if word.isdigit()} - self.ids
        self.dates = {word for word in changing_words if re.fullmatch(_DATE, word)}

    def copy(self, days_back: int, first_n: int) -> tuple[str, dict[str, str]]:
        """The lines, and what each id, date and number has become."""
        new = {key: f"{key}{days_back:x}" for key in self.ids}
        new |= {day: str(date.fromisoformat(day) - timedelta(days_back)) for day in self.dates}
        for number in map(int, self.numbers):
            is_n = number <= len(self.events)
            new[str(number)] = str(number + first_n if is_n else number - days_back * times.DAY)
        lines = []
        for event, pieces in zip(self.events, self.pieces, strict=True):
            if first_n and event["event"] == "job.met":
                continue  # only on the first day
            words = list(pieces)
            words[1::2] = [new[word] for word in pieces[1::2]]
            lines.append("".join(words))
            if "sends" in event:  # a follow-up's id is derived from its cause's
                copies = Sending.load({"sends": json.loads(lines[-1])["sends"]}).sends
                originals = Sending.load({"sends": event["sends"]}).sends
                new |= {draft.id: copy.id for draft, copy in zip(originals, copies, strict=True)}
        return "".join(lines), new


def age(day: Path, root: Path, days: int) -> Path:
    """The company after so many days like that one, with the same open work whatever their number."""
    shutil.copytree(day, root)
    (journal,) = root.glob("company/journal/*/*.jsonl")
    copier = _Copier(journal.read_text().splitlines(keepends=True))
    journal.unlink()
    tasks = {file.stem: file.read_text() for file in root.glob("company/tasks/*.md")}
    shutil.rmtree(root / "company/tasks")
    for number in range(days):
        days_back = days - 1 - number
        lines, new = copier.copy(days_back, first_n=number * len(copier.events))
        with journal.with_name(f"{LAST_DAY - timedelta(days_back):%Y-%m}.jsonl").open("a") as file:
            file.write(lines)
        for task, content in tasks.items():
            write(root, f"company/tasks/archive/{new[task]}.md", content)
    _add_open_work(root)
    return root


def oldest_ids(root: Path) -> dict[str, str]:
    """Of the company's first signal and first task."""
    with min(root.glob("company/journal/*/*.jsonl")).open() as first_month:
        events = map(json.loads, first_month)
        signal = next(event["signal"] for event in events if "signal" in event)
        task = next(event["task"] for event in events if "task" in event)
    return {"old_signal": signal, "old_task": task}


def leave_closed_tasks(root: Path) -> None:
    """Put the closed tasks back among the open ones, as if nobody had ever tidied the folder."""
    for file in root.glob("company/tasks/archive/*.md"):
        file.rename(root / "company/tasks" / file.name)


def _add_open_work(root: Path) -> None:
    rng = random.Random(4)
    for number in range(OPEN_SIGNALS):
        header = f"to: {rng.choice(ROLES)}\nfrom: {rng.choice(ROLES)}\ncreated: {NOW}\n"
        write(root, f"signals/s{number}.md", f"---\n{header}---\n# {prose(rng, 5)}\n{prose(rng, 60)}\n")
    for number in range(OPEN_TASKS):
        header = f"title: {prose(rng, 5)}\nstatus: approved\nassignee: {rng.choice(ROLES)}\n"
        write(root, f"company/tasks/t{number}.md", f"---\n{header}---\n{prose(rng, 60)}\n")
