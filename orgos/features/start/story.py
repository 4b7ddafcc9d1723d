"""The demo's company and its two days."""

import re
import sys
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from orgos.core.schedule import jobs
from orgos.core.signals import inbox
from orgos.core.signals.lifecycle import DOTS
from orgos.core.state import settings
from orgos.core.state.snapshot import Snapshot
from orgos.files import header, text, write


class Note(NamedTuple):
    """A signal that the founder writes by hand."""

    after_hours: int  # from the first morning's brief
    path: str
    text: str


NOTES = (
    Note(
        after_hours=1,
        path="signals/sponsor-price.md",
        text="To: analyst\nSLA: 8h\n\nWhat should a sponsor's slot cost?\n",
    ),
    Note(
        after_hours=4,
        path="signals/reporter.md",
        text="To: strategist\nExpires: 6h\n\nA reporter wants a comment by tonight\n",
    ),
)
TALK_ROLE = "cmo"
TALK_AFTER_HOURS = 2
TALK_LINES = ("Draft one line on importing events.", "Shorter.")
LENGTH = timedelta(days=2)
_BRIEF_HOUR = 8
_AGENT = "scripted_agent.py"
# Two of the example's jobs, by their cron expressions.
_RELEASE_CRON = "0 17 * * 5"
_WEEKDAY_DAWN_CRON = "0 6 * * 1-5"


def first_morning(now: datetime) -> datetime:
    """Two days before the latest brief, so that the company can be explored on the real clock afterwards."""
    last_day = now - timedelta(hours=_BRIEF_HOUR)
    return last_day.replace(hour=_BRIEF_HOUR, minute=0, second=0, microsecond=0) - LENGTH


def prepare_company(root: Path, start: datetime) -> None:
    """Give the example company its scripted agent, and move its release to the second morning."""
    write.create(root / _AGENT, text.read(Path(__file__).parent, _AGENT))
    command = header.scalar([sys.executable, _AGENT])
    runners = f"runners:\n  default: {{kind: command, command: {command}}}"
    # Replaced through a function, so that a backslash in the path stays one.
    write.edit(root / settings.PATH, lambda old: re.sub(r"(?m)^runners:", lambda _: runners, old))
    second_day = (start + timedelta(days=1)).isoweekday()
    write.edit(
        root / jobs.PATH,
        lambda old: re.sub(r'(?<=cron: ").*?(?=")', lambda cron: _retimed(cron[0], second_day), old),
    )


def _retimed(cron: str, second_day: int) -> str:
    if cron == _RELEASE_CRON:
        return f"30 9 * * {second_day}"
    if cron == _WEEKDAY_DAWN_CRON:
        return f"0 6 * * {second_day}"
    # The other weekly jobs move to a day outside the story, so that it is the same on any day.
    outside_day = (second_day + 3) % 7
    return re.sub(r" \d$", f" {outside_day}", cron)


class Narrator:
    """Tells of each signal when it is sent, and again whenever it stands differently."""

    def __init__(self) -> None:
        self._last_told: dict[str, str] = {}
        self.told_threads: set[str] = set()  # conversations, which are told in their own words

    def tell_changes(self, snap: Snapshot, now: float) -> Iterator[str]:
        for signal in inbox.listing(snap, everything=True):
            if (signal.thread or signal.id) in self.told_threads:
                continue
            waiting_on = ", ".join(inbox.waiting_on(snap, signal))
            standing: str = signal.state(now)
            if standing == "open":
                colour = signal.colour(now)
                standing = f"{DOTS[colour]} {colour}, waits on {waiting_on}"
            if signal.id not in self._last_told:
                sender = signal.sender or "You, by hand,"
                yield f"{snap.when(now)}  {sender} → {waiting_on}: **{signal.title}** ({signal.type})"
            elif self._last_told[signal.id] != standing:
                yield f"{snap.when(now)}    {signal.title}: {standing}"
            self._last_told[signal.id] = standing
