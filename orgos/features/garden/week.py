"""What a reviewer is given: the founder's week, and how to challenge it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from orgos.core.boot import reads
from orgos.core.schedule import jobs
from orgos.core.schedule.runs import Run
from orgos.core.signals import inbox
from orgos.core.signals.lifecycle import SIGNALS
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.features.decisions import record
from orgos.features.garden import challenges, session
from orgos.features.knowledge.folders import MEMORY
from orgos.files import documents, header, text, times
from orgos.files.errors import OrgosError, Problem

_ROOM = 1500  # tokens for each part
_NOTES = ("company/inbox", "company/library", f"{MEMORY}/{FOUNDER}")


class JobKeys(NamedTuple):
    reads: tuple[str, ...] = ()
    lines: dict[str, int] = {}


class Schedules(NamedTuple):
    jobs: dict[str, JobKeys | None] = {}


def prompt(tx: Transaction, run: Run) -> str:
    session.begin(tx, run)
    since = tx.now - 7 * times.DAY
    options = "--quote 'The line, word for word' --deviation 'What departs from it' --angle values"
    angles = "; ".join(f"{meaning} (`{name}`)" for name, meaning in challenges.ANGLES.items())
    opening = (
        f"This is the Memory Garden. Review the founder's week from your own angle, and look for: {angles}.\n\n"
        "A challenge quotes one whole line of the context above or of the kernel, and then names the deviation. "
        f"Make up to {challenges.MOST}, or none if the week holds up. Only what this command accepts reaches the "
        f"founder, so send them no signal: `{tx.command(run.role, 'garden challenge', '', options)}`"
    )
    parts = {
        "The kernel": [_file(*pair) for pair in challenges.texts(tx, challenges.KERNEL)],
        "The founder's decisions": list(_decisions(tx, since)),
        "The founder's signals": list(_signals(tx, since)),
        "The week's notes": _notes(tx, since),
        "The founder's files": _named(tx, run.job),
    }
    return "\n\n".join([opening, *(f"#### {name}\n\n{_fit(entries)}" for name, entries in parts.items())])


def problems(snap: Snapshot) -> Iterator[Problem]:
    for name, job in snap.memo(jobs.usable).items():
        if job.do == "garden":
            yield from snap.docs.file(jobs.PATH, Schedules).problems
            keys = _keys(snap, name)
            yield from reads.expand(snap, keys.reads, jobs.PATH, keys.lines.get("reads")).problems
            if not job.role:
                message = f"{name}: a garden needs reviewers. Add 'roles: [a, b]'."
                yield Problem(jobs.PATH, job.lines.get("do"), "error", message)


def _decisions(snap: Snapshot, since: float) -> Iterator[str]:
    for decision in reversed(record.history(snap)):
        question, theirs = decision.question, decision.state != "recorded" or not decision.askers
        if theirs and ((decision.settled or decision.asked) >= since or decision.state == "waiting"):
            said = (question.title, f"Why: {question.why}", decision.choice, decision.note)
            when = snap.when(decision.settled or decision.asked)
            yield f"- {when}, {decision.state}: {' | '.join(text.one_line(part, 300) for part in said if part)}"


def _signals(snap: Snapshot, since: float) -> Iterator[str]:
    recent = snap.ledger.history(SIGNALS, since) | {
        signal.id: signal for signal in inbox.open_for(snap, FOUNDER)
    }
    for signal in sorted(recent.values(), key=lambda signal: -signal.start):
        sent, title = snap.team.find(signal.sender) == FOUNDER, text.one_line(signal.title, 200)
        if sent and signal.type != "verdict":
            body = text.one_line(inbox.body(snap, signal), 400)
            words = title if body in title else f"{title} | {body}"
            yield f"- {snap.when(signal.start)}, to {', '.join(signal.to)}: {words}"
        elif FOUNDER in signal.to and signal.type != "garden":
            said = "; ".join(
                f"{note.what} {note.text}".strip() for note in signal.notes if note.actor == FOUNDER
            )
            whose = text.one_line(signal.sender or "nobody named")
            yield f"- {snap.when(signal.start)}, from {whose}: {title} | {text.one_line(said, 300) or 'not answered'}"


def _notes(snap: Snapshot, since: float) -> list[str]:
    """The founder's own whole, and then the names of the roles'."""
    own, others = [], []
    files = (found for folder in _NOTES for found in documents.listing(snap.root, folder, deep=True))
    for path, entry in files:
        with suppress(OrgosError, OSError):
            content = snap.docs.text(path)
            head = header.split(content, path).header.lower()
            keys = dict(re.findall(r"(?m)^(date|author): *['\"]?([^'\"\n]*)", head))
            written = entry.stat().st_mtime
            with suppress(ValueError):
                written = times.parse_time(keys.get("date", "").upper()).end(snap.zone)
            if written >= since and (author := snap.team.find(keys.get("author", ""))) not in (None, FOUNDER):
                others.append(f"- {text.one_line(path, 200)}, by {author}")
            elif written >= since:
                own.append(_file(path, content))
    return [*sorted(own, reverse=True), *sorted(others, reverse=True)]


def _named(snap: Snapshot, job: str) -> list[str]:
    """The newest first, since a diary's folder holds more than a week."""
    files = dict(challenges.texts(snap, *_keys(snap, job).reads))
    changed = {path: (snap.root / path).stat().st_mtime for path in files if (snap.root / path).exists()}
    return [
        _file(path, files[path]) for path in sorted(files, key=lambda p: (changed.get(p, 0), p), reverse=True)
    ]


def _keys(snap: Snapshot, job: str) -> JobKeys:
    schedules = snap.docs.file(jobs.PATH, Schedules).record
    return (schedules and schedules.jobs.get(job)) or JobKeys()


def _file(path: str, content: str) -> str:
    kept = len(content) * (_ROOM // 2) // text.tokens(content)
    cut = " (its end, which is all that fits)" if kept < len(content) else ""
    return f"{text.one_line(path, 200)}{cut}:\n{text.quoted(content[-kept:])}\n"


def _fit(entries: list[str]) -> str:
    shown: list[str] = []
    left: list[str] = []
    room = _ROOM
    for entry in entries:
        if (size := text.tokens(entry)) <= room:
            shown.append(entry)
            room -= size
        else:
            left.append(entry)
    named = "; ".join(text.one_line(entry.partition("\n")[0].strip("-: "), 80) for entry in left[:10])
    return "\n".join([*shown, *([f"{len(left)} more did not fit: {named}"] if left else [])]) or "None."
