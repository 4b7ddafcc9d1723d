"""Finished runs as Markdown, for search. An export outlives its run's log.

Exports are many and never change. So the index remembers how far in the journal it has them all, and a search adds
only the later ones. The folder is walked only when it, the journal or the index is not as it was left.
"""

import sqlite3
from contextlib import suppress
from datetime import tzinfo
from pathlib import Path

from orgos.core.company import Company
from orgos.core.schedule.events import RunEnded
from orgos.core.state.clone import OWN
from orgos.core.state.snapshot import Snapshot
from orgos.features.knowledge import notes
from orgos.features.knowledge.catalog import RUNS, Catalog
from orgos.features.knowledge.events import AGENT_RAN
from orgos.features.knowledge.search import index
from orgos.files import folders, header, text, write
from orgos.files.documents import file_stamp
from orgos.files.errors import OrgosError, Problem
from orgos.files.queries import PRESENT, OneOf, Where

_OF_AGENTS = Where({RunEnded.role: PRESENT, RunEnded.outcome: AGENT_RAN})


def catch_up(company: Company, catalog: Catalog, db: sqlite3.Connection) -> list[Problem]:
    """Export and index the runs that the index lacks. The first failure stops the export, and is returned."""
    root = company.root
    exported_n, remembered = db.execute("SELECT n, summary FROM exported").fetchone()
    # It changes when the tables are made anew, as another version of orgos may do in the midst of this.
    (tables,) = db.execute("PRAGMA schema_version").fetchone()
    with company.read() as snap:
        highest_n = snap.journal.highest_n
        endings_then = _endings_up_to(snap, exported_n)
        endings_now = endings_then if highest_n == exported_n else _endings_up_to(snap, highest_n)
        is_as_left = remembered == f"{tables} {endings_then} {_stamp(root / RUNS)}"
        if is_as_left:
            endings = snap.journal.select(RunEnded, _OF_AGENTS._replace(after_n=exported_n))
        else:
            endings = _without_export(snap)
    if is_as_left and not endings:
        return []
    try:
        paths = [_export(root, catalog.zone, ended) for ended in endings if ended.role]
    except OrgosError as error:
        _index_folder(catalog, db)
        return [Problem(RUNS, None, "warning", f"new runs are not searched: {error}")]
    summary = f"{tables} {endings_now} {_stamp(root / RUNS)}"
    if is_as_left:
        stamps = {path: _stamp(root / path) for path in paths}
        index.replace(db, indexed={}, stamps=stamps, load=catalog.load)
    elif not _index_folder(catalog, db):
        return []  # so that the next search walks it again, and says again what it cannot read
    db.execute("UPDATE exported SET n = ?, summary = ?", (highest_n, summary))
    return []


def _endings_up_to(snap: Snapshot, n: int) -> str:
    """Their count, which notices an older one pulled, and the last one's id, which notices another journal."""
    where = Where(before_n=n + 1)
    last = snap.journal.latest(RunEnded, where)
    return f"{snap.journal.count(RunEnded, where)} {last.id if last else ''}"


def _stamp(path: Path) -> int:
    """A folder's changes when a file is added, removed or replaced."""
    try:
        return file_stamp(path.stat())
    except OSError:
        return index.UNKNOWN_STAMP


def _index_folder(catalog: Catalog, db: sqlite3.Connection) -> bool:
    """False if some of it could not be listed."""
    # Before the walk, so that what another search adds meanwhile is not taken for deleted.
    indexed = index.stamps_inside(db, RUNS)
    problems_before = len(catalog.problems)
    oldest_first = dict(sorted(catalog.run_stamps().items()))  # a name starts with its date
    index.replace(db, indexed, oldest_first, catalog.load)
    return len(catalog.problems) == problems_before


def _without_export(snap: Snapshot) -> list[RunEnded]:
    exported: set[str] = set()
    with suppress(OSError):
        names = folders.stems(snap.root, RUNS, ".md")
        # An export's name ends in the digest of its event's id, so the folder itself records what is done.
        exported = {name.rpartition("-")[2] for name in names}
    event_ids = snap.journal.ids(RunEnded, _OF_AGENTS)
    new = [event_id for event_id in event_ids if text.digest(event_id) not in exported]
    if not new:
        return []
    return snap.journal.select(RunEnded, Where({RunEnded.id: OneOf(new)}))


def _export(root: Path, zone: tzinfo, ended: RunEnded) -> str:
    """Write the run's file, and give its path."""
    role = ended.role or ""
    date = notes.day(ended.at, zone)
    for_job = f" for {ended.job}" if ended.job else ""
    fields = {
        "title": f"Run of {role}{for_job}: {ended.outcome}",
        "date": date,
        "author": role,
        "run": ended.run,
    }
    slug = text.slug(role) or "role"
    # A run that was given up for dead may end a second time, so a file is named for its event.
    path = f"{RUNS}/{date}-{slug}-{text.digest(ended.id)}.md"
    write.replace(root / path, header.render(fields, _body(root, ended)))
    return path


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
