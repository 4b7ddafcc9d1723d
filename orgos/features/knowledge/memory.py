"""A role's own memory: what it jots down, and what its next boot is given of that."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from orgos.core.boot import instructions
from orgos.core.boot.parts import BootStep, Part
from orgos.core.schedule.runs import Run
from orgos.core.state.roles import Role
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.features.knowledge.folders import MEMORY
from orgos.files import text, times, write
from orgos.files.errors import OrgosError

LIMIT = 4000  # characters in one entry
# Of the role's boot budget. Together they leave over half of it to the signals and the `reads`.
_LASTING, _DAILY, _LAST_RUN = 0.15, 0.08, 0.04


def remember(tx: Transaction, entry: str, confidence: str = "") -> str:
    """Append to the actor's daily note or, with a confidence, to its MEMORY.md. Returns the path."""
    from orgos.features.knowledge import notes

    lines = text.printable(entry).strip().splitlines()
    if not lines:
        raise OrgosError("there is nothing to remember. Give the text.")
    if len(entry) > LIMIT:
        raise OrgosError(
            f"that is over the limit of {LIMIT:,} characters. Write a note instead: orgos kb add"
        )
    date, hour = times.show(tx.now, tx.zone, "%Y-%m-%d %H:%M").split()
    lead = f"{date} (confidence: {notes.confidence(confidence)})" if confidence else hour
    path = f"{MEMORY}/{tx.actor}/{'MEMORY' if confidence else date}.md"
    tx.docs.confine(path)
    if not (tx.root / MEMORY / ".gitattributes").exists():
        tx.create(f"{MEMORY}/.gitattributes", "*.md merge=union\n")  # two machines may append to one file
    tx.create(path, f"# {tx.actor}: {'lasting memory' if confidence else date}\n\n")
    write.append(tx.root / path, f"- {lead} " + "\n  ".join(lines) + "\n")
    tx.untyped_record("memory.added", path=path, text=text.one_line(entry))
    return path


def for_boot(snap: Snapshot, role: Role, run: Run | None) -> Iterator[Part]:
    """Step 2's memory, the most useful first, and step 7's request for lessons."""
    budget, today = role.header.boot_tokens, datetime.fromtimestamp(snap.now, snap.zone).date()
    yield from _last_run(snap, role, int(budget * _LAST_RUN))
    for name, share in (("MEMORY", _LASTING), (today, _DAILY), (today - timedelta(days=1), _DAILY)):
        # A role that was renamed keeps its memory, through its aliases.
        for path in dict.fromkeys(f"{MEMORY}/{one}/{name}.md" for one in (role.id, *role.header.aliases)):
            if (snap.root / path).exists():
                yield _file(snap, path, int(budget * share))
    yield Part(BootStep.WORK, _closing(snap, role), required=True)


def _file(snap: Snapshot, path: str, room: int) -> Part:
    try:
        content = snap.docs.text(path)
    except OrgosError as error:
        return Part(BootStep.ROLE, f"Not read: {error}", required=True)
    kept, show = _end(content, room), instructions.show_file(snap, path)
    cut = "" if kept == content.strip() else f"Only its end fits. Read it whole, and prune it: `{show}`\n\n"
    section = f"### Your memory: {path}\n\n{cut}{text.quoted(kept)}"
    return Part(BootStep.ROLE, section, path, show, inputs={path: text.digest(content)})


def _last_run(snap: Snapshot, role: Role, room: int) -> Iterator[Part]:
    where = (
        "event = 'run.ended' AND json_extract(line, '$.role') = ?"
        " AND json_extract(line, '$.outcome') NOT IN ('skipped', 'blocked') ORDER BY n DESC LIMIT 1"
    )
    for event in snap.journal.untyped_select(where, role.id):
        run, outcome, reason, output = (
            str(event.data.get(key, "")) for key in ("run", "outcome", "reason", "output")
        )
        ended = text.one_line(
            f"{run} ended {snap.when(event.at)}: {outcome}{reason and f' ({reason})'}.", 400
        )
        said = output and f" Its last words:\n\n{text.quoted(_end(output, room))}"
        show = snap.command(role.id, "runs show", run)
        yield Part(
            BootStep.ROLE, f"### Where your previous run stopped\n\n{ended}{said}", "your previous run", show
        )


def _end(content: str, room: int) -> str:
    """The newest lines that fit in `room` tokens."""
    kept = content.strip()
    if text.tokens(kept) <= room:
        return kept
    kept = kept[-room * 4 - 1 :]
    while kept and text.tokens(kept) > room:
        kept = kept[len(kept) // 10 + 1 :]
    return kept.partition("\n")[2] or kept


def _closing(snap: Snapshot, role: Role) -> str:
    commands = {
        "Search what the company knows, and your own past": "kb search 'some words'",
        "Note where you stopped (with --confidence high, it is kept for good)": "remember 'Done so far; what is next'",
        "Keep a lesson in your own role file": "lesson add 'What to do next time, and why'",
    }
    lines = "".join(f"\n- {what}: `{snap.command(role.id, words)}`" for what, words in commands.items())
    return (
        f"You wake with no memory. Before you stop, ask what this run taught you, and keep any lesson.{lines}"
    )
