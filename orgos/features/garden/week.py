"""What a reviewer is given: the founder's week, and how to challenge it."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from orgos.core.schedule.runs import Run
from orgos.core.signals import inbox
from orgos.core.signals.lifecycle import SIGNALS, Signal
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot
from orgos.features.decisions import record
from orgos.features.garden import challenges, settings
from orgos.features.knowledge.folders import INBOX, KERNEL, LIBRARY, MEMORY
from orgos.files import folders, header, text, times
from orgos.files.errors import OrgosError

_WEEK = 7 * times.DAY
_SECTION_TOKENS = 1500
_FILE_TOKENS = _SECTION_TOKENS // 2
_LEFT_OUT_NAMED = 10
_NOTE_FOLDERS = (INBOX, LIBRARY, f"{MEMORY}/{FOUNDER}")
# A pattern and no parser, since a diary need not have a valid header to count.
_DATE_OR_AUTHOR = r"(?m)^(date|author): *['\"]?([^'\"\n]*)"


def prompt(snap: Snapshot, run: Run) -> str:
    since = snap.now - _WEEK
    entries_by_title = {
        "The kernel": [_file_entry(path, content) for path, content in challenges.served_texts(snap, KERNEL)],
        "The founder's decisions": list(_decision_entries(snap, since)),
        "The founder's signals": list(_signal_entries(snap, since)),
        "The week's notes": _note_entries(snap, since),
        "The founder's files": _reads_entries(snap, run.job),
    }
    sections = [f"#### {title}\n\n{_fit(entries)}" for title, entries in entries_by_title.items()]
    return "\n\n".join([_instructions(snap, run.role), *sections])


def _instructions(snap: Snapshot, role: str) -> str:
    options = "--quote 'The line, word for word' --deviation 'What departs from it' --angle values"
    command = snap.command(role, "garden challenge", options=options)
    angles = "; ".join(f"{meaning} (`{name}`)" for name, meaning in challenges.ANGLES.items())
    return (
        f"This is the Memory Garden. Review the founder's week from your own angle, and look for: {angles}.\n\n"
        "A challenge quotes one whole line of the context above or of the kernel, and then names the deviation. "
        f"Make up to {challenges.MOST_PER_REVIEWER}, or none if the week holds up. "
        f"Only what this command accepts reaches the founder, so send them no signal: `{command}`"
    )


def _decision_entries(snap: Snapshot, since: float) -> Iterator[str]:
    for decision in reversed(record.history(snap)):
        if decision.state == "recorded" and decision.askers:
            continue  # a role made this one by itself
        at = decision.settled or decision.asked
        if at >= since or decision.state == "waiting":
            parts = (decision.question.title, f"Why: {decision.question.why}", decision.choice, decision.note)
            account = " | ".join(text.one_line(part, limit=300) for part in parts if part)
            yield f"- {snap.when(at)}, {decision.state}: {account}"


def _signal_entries(snap: Snapshot, since: float) -> Iterator[str]:
    """The week's signals, and older ones that the founder has left open. The newest come first."""
    still_open = {signal.id: signal for signal in inbox.open_for(snap, FOUNDER)}
    signals = snap.ledger.history(SIGNALS, since) | still_open
    for signal in sorted(signals.values(), key=lambda signal: -signal.start):
        # Verdicts are shown with their decisions, and an earlier garden is no part of the week.
        if snap.team.find(signal.sender) == FOUNDER and signal.type != "verdict":
            yield _sent_entry(snap, signal)
        elif FOUNDER in signal.to and signal.type != "garden":
            yield _received_entry(snap, signal)


def _sent_entry(snap: Snapshot, signal: Signal) -> str:
    title = text.one_line(signal.title, limit=200)
    body = text.one_line(inbox.body(snap, signal), limit=400)
    words = title if body in title else f"{title} | {body}"
    return f"- {snap.when(signal.start)}, to {', '.join(signal.to)}: {words}"


def _received_entry(snap: Snapshot, signal: Signal) -> str:
    sender = text.one_line(signal.sender or "nobody named")
    title = text.one_line(signal.title, limit=200)
    answers = [f"{note.what} {note.text}".strip() for note in signal.notes if note.actor == FOUNDER]
    answer = text.one_line("; ".join(answers), limit=300) or "not answered"
    return f"- {snap.when(signal.start)}, from {sender}: {title} | {answer}"


def _note_entries(snap: Snapshot, since: float) -> list[str]:
    """The week's notes: the founder's in full, and then only the paths of those that roles wrote."""
    by_founder = []
    by_roles = []
    files = (file for folder in _NOTE_FOLDERS for file in folders.listing(snap.root, folder, deep=True))
    for path, entry in files:
        with suppress(OrgosError, OSError):
            content = snap.docs.text(path)
            keys = dict(re.findall(_DATE_OR_AUTHOR, header.split(content, path).header.lower()))
            if _written_at(snap, keys.get("date", ""), entry) < since:
                continue
            author = snap.team.find(keys.get("author", ""))
            # A note that no role signed is taken for the founder's.
            if author in (None, FOUNDER):
                by_founder.append(_file_entry(path, content))
            else:
                by_roles.append(f"- {text.one_line(path, limit=200)}, by {author}")
    return [*sorted(by_founder, reverse=True), *sorted(by_roles, reverse=True)]


def _written_at(snap: Snapshot, date: str, entry: os.DirEntry[str]) -> float:
    try:
        # The header was put in lower case, and a time has its T and Z in capitals.
        return times.parse_time(date.upper()).end(snap.zone)
    except ValueError:
        return entry.stat().st_mtime


def _reads_entries(snap: Snapshot, job: str) -> list[str]:
    """The files that the job's `reads` name. The newest come first, since a diary holds more than a week."""
    texts = dict(challenges.served_texts(snap, *settings.job_keys(snap, job).reads))

    def age_order(path: str) -> tuple[float, str]:
        file = snap.root / path  # a sealed text is served even if its file is gone
        changed_at = file.stat().st_mtime if file.exists() else 0
        return changed_at, path

    return [_file_entry(path, texts[path]) for path in sorted(texts, key=age_order, reverse=True)]


def _file_entry(path: str, content: str) -> str:
    # The text's own ratio of characters to tokens, which differs between scripts.
    characters = len(content) * _FILE_TOKENS // text.tokens(content)
    cut = " (its end, which is all that fits)" if characters < len(content) else ""
    return f"{text.one_line(path, limit=200)}{cut}:\n{text.quoted(content[-characters:])}\n"


def _fit(entries: list[str]) -> str:
    """As many as a section has room for, and the names of the rest."""
    shown = []
    left_out = []
    room = _SECTION_TOKENS
    for entry in entries:
        size = text.tokens(entry)
        if size <= room:
            shown.append(entry)
            room -= size
        else:
            left_out.append(entry)
    if left_out:
        first_lines = (entry.partition("\n")[0].strip("-: ") for entry in left_out[:_LEFT_OUT_NAMED])
        names = "; ".join(text.one_line(line, limit=80) for line in first_lines)
        shown.append(f"{len(left_out)} more did not fit: {names}")
    return "\n".join(shown) or "None."
