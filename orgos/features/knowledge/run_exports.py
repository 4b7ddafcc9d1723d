"""Finished runs as Markdown, for search. An export outlives its run's log."""

from contextlib import suppress
from datetime import tzinfo
from pathlib import Path

from orgos.core.schedule.events import RunEnded
from orgos.core.state.clone import OWN
from orgos.core.state.snapshot import Snapshot
from orgos.features.knowledge import notes
from orgos.features.knowledge.catalog import FOLDERS
from orgos.features.knowledge.events import AGENT_RAN
from orgos.files import folders, header, text, write
from orgos.files.errors import OrgosError, Problem
from orgos.files.queries import PRESENT, OneOf, Where

_FOLDER = FOLDERS["runs"]


def not_yet_exported(snap: Snapshot) -> list[RunEnded]:
    """The endings of the roles' runs that have no export."""
    exported: set[str] = set()
    with suppress(OSError):
        names = folders.stems(snap.root, _FOLDER, ".md")
        # An export's name ends in the digest of its event's id, so the folder itself records what is done.
        exported = {name.rpartition("-")[2] for name in names}
    event_ids = snap.journal.ids(RunEnded, Where({RunEnded.role: PRESENT, RunEnded.outcome: AGENT_RAN}))
    new = [event_id for event_id in event_ids if text.digest(event_id) not in exported]
    if not new:
        return []
    return [ended for ended in snap.journal.select(RunEnded, Where({RunEnded.id: OneOf(new)})) if ended.role]


def export(root: Path, zone: tzinfo, endings: list[RunEnded]) -> list[Problem]:
    """Write a file for each run. The first failure stops it, and is returned."""
    for ended in endings:
        role = ended.role or ""
        date = notes.day(ended.at, zone)
        for_job = f" for {ended.job}" if ended.job else ""
        fields = {
            "title": f"Run of {role}{for_job}: {ended.outcome}",
            "date": date,
            "author": role,
            "run": ended.run,
        }
        content = header.render(fields, _body(root, ended))
        slug = text.slug(role) or "role"
        try:
            # A run that was given up for dead may end a second time, so a file is named for its event.
            write.replace(root / _FOLDER / f"{date}-{slug}-{text.digest(ended.id)}.md", content)
        except OrgosError as error:
            return [Problem(_FOLDER, None, "warning", f"new runs are not searched: {error}")]
    return []


def _body(root: Path, ended: RunEnded) -> str:
    """All that the role said where this machine has the log, and otherwise its last words."""
    from orgos.core.runner import logs
    from orgos.core.schedule import runs
    from orgos.features.knowledge import transcripts

    run_folder = runs.folder(root / OWN, Path(ended.run).name)
    messages = ""
    last_words = ended.output or ""
    with suppress(OSError, ValueError):
        messages = transcripts.messages_in_log((run_folder / "log").read_bytes())
        last_words = text.printable(logs.read_output(run_folder) or last_words).strip()
    paragraphs = [ended.reason, messages]
    if last_words not in messages:
        paragraphs.append(last_words)
    return "\n\n".join(filter(None, paragraphs))
