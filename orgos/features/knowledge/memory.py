"""A role's own memory: what it jots down, and what its next boot is given of that."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from orgos.core.boot import instructions
from orgos.core.boot.parts import BootStep, Part, Tip
from orgos.core.schedule.events import RunEnded
from orgos.core.state.roles import Role
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.features.knowledge.events import AGENT_RAN, MemoryAdded
from orgos.features.knowledge.folders import MEMORY
from orgos.files import paths, text, times, write
from orgos.files.errors import OrgosError
from orgos.files.folders import stems
from orgos.files.queries import Where

ENTRY_LIMIT = 4000  # characters
_LASTING_FILE = "MEMORY.md"
_CHARACTERS_PER_TOKEN = 4  # at most
# Shares of the role's boot budget. Together they leave over half of it to the signals and the `reads`.
_LASTING_SHARE = 0.15
_DAILY_SHARE = 0.08
_LAST_RUN_SHARE = 0.04


def remember(tx: Transaction, entry: str, confidence: str = "") -> str:
    """Append to the actor's daily note or, with a confidence, to its MEMORY.md. Returns the path."""
    from orgos.features.knowledge import notes

    lines = text.printable(entry).strip().splitlines()
    if not lines:
        raise OrgosError("there is nothing to remember. Give the text.")
    if len(entry) > ENTRY_LIMIT:
        raise OrgosError(
            f"that is over the limit of {ENTRY_LIMIT:,} characters. Write a note instead: orgos kb add"
        )
    today = notes.day(tx.now, tx.zone)
    if confidence:
        path = f"{MEMORY}/{tx.actor}/{_LASTING_FILE}"
        heading = "lasting memory"
        lead = f"{today} (confidence: {notes.parse_confidence(confidence)})"
    else:
        path = f"{MEMORY}/{tx.actor}/{today}.md"
        heading = today
        lead = times.show(tx.now, tx.zone, "%H:%M")
    tx.docs.confine(path)
    if not (tx.root / MEMORY / ".gitattributes").exists():
        tx.create(f"{MEMORY}/.gitattributes", "*.md merge=union\n")  # two machines may append to one file
    tx.create(path, f"# {tx.actor}: {heading}\n\n")  # does nothing if the file is there
    indented = "\n  ".join(lines)  # so that it stays one item of the list
    write.append(tx.root / path, f"- {lead} {indented}\n")
    tx.record(MemoryAdded(path=path, text=text.one_line(entry)))
    return path


def boot_parts(snap: Snapshot, role: Role) -> Iterator[Part]:
    """The role's memory, the most useful first."""
    budget = role.header.boot_tokens
    if last_run := _last_run_part(snap, role, room=int(budget * _LAST_RUN_SHARE)):
        yield last_run
    today = datetime.fromtimestamp(snap.now, snap.zone).date()
    yesterday = today - timedelta(days=1)
    # A role that was renamed keeps its memory, through its aliases.
    folders = [f"{MEMORY}/{owner}" for owner in dict.fromkeys((role.id, *role.header.aliases))]
    stems_by_folder = {folder: stems(snap.root, folder, ".md") for folder in folders}
    for folder in folders:
        if paths.holds(snap.root, f"{folder}/{_LASTING_FILE}"):
            yield _file_part(snap, f"{folder}/{_LASTING_FILE}", room=int(budget * _LASTING_SHARE))
    for day in (today, yesterday):
        for folder, in_folder in stems_by_folder.items():
            # People add a subject to the date: 2026-04-05-pricing.md
            names = sorted(f"{stem}.md" for stem in in_folder if stem.startswith(day.isoformat()))
            for name in names:
                yield _file_part(snap, f"{folder}/{name}", room=int(budget * _DAILY_SHARE / len(names)))


def boot_tips() -> Iterator[Tip]:
    yield Tip("Search", "kb search WORDS", tool="kb_search")
    yield Tip("Note your place", "remember TEXT", tool="remember")
    yield Tip("Keep a lesson", "lesson add TEXT")


def _file_part(snap: Snapshot, path: str, room: int) -> Part:
    try:
        content = snap.docs.text(path)
    except OrgosError as error:
        return Part(step=BootStep.ROLE, text=f"Not read: {error}", required=True)
    kept = _end_that_fits(content, room)
    show_command = instructions.show_file(snap, path)
    paragraphs = [f"### Your memory: {path}"]
    if kept != content.strip():
        paragraphs.append(f"Only its end fits. Read it whole, and prune it: `{show_command}`")
    paragraphs.append(text.quoted(kept))
    return Part(
        step=BootStep.ROLE,
        text="\n\n".join(paragraphs),
        name=path,
        command=show_command,
        inputs={path: text.digest(content)},
    )


def _last_run_part(snap: Snapshot, role: Role, room: int) -> Part | None:
    ended = snap.journal.latest(RunEnded, Where({RunEnded.role: role.id, RunEnded.outcome: AGENT_RAN}))
    if ended is None:
        return None
    reason = f" ({ended.reason})" if ended.reason else ""
    account = text.one_line(f"{ended.run} ended {snap.when(ended.at)}: {ended.outcome}{reason}.", limit=400)
    if ended.output:
        account += f" Its last words:\n\n{text.quoted(_end_that_fits(ended.output, room))}"
    return Part(
        step=BootStep.ROLE,
        text=f"### Where your previous run stopped\n\n{account}",
        name="your previous run",
        command=snap.command(role.id, "runs show", ended.run),
    )


def _end_that_fits(content: str, room: int) -> str:
    """The newest lines that fit in `room` tokens."""
    kept = content.strip()
    if text.tokens(kept) <= room:
        return kept
    kept = kept[-room * _CHARACTERS_PER_TOKEN - 1 :]
    # Some scripts have fewer characters to a token, so drop a tenth at a time until it fits.
    while kept and text.tokens(kept) > room:
        kept = kept[len(kept) // 10 + 1 :]
    whole_lines = kept.partition("\n")[2]  # the cut may have fallen inside the first
    return whole_lines or kept
