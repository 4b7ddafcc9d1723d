"""Looking for the files that a commitment expects. They are told apart by content, which every clone agrees on."""

import hashlib
import stat
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from orgos.core.runner.evidence import matching
from orgos.core.schedule import cron
from orgos.core.state.snapshot import Snapshot
from orgos.features.goals.events import GoalFilesSeen, GoalMet
from orgos.features.goals.goal_files import Header
from orgos.features.goals.history import GoalHistory
from orgos.files import text

# Each file's version, by its path, size and time of change.
_Versions = dict[tuple[str, int, int], str]


class _File(NamedTuple):
    path: str
    version: str  # of its path and its content
    modified: float
    arrived: float  # later than `modified` for a file that was moved into place


def terms_digest(snap: Snapshot, header: Header) -> str:
    """Of the keys whose change starts a commitment afresh. Empty for a number to reach."""
    if not header.expects:
        return ""
    parts = (header.every, snap.zone.key, header.begins, header.expects.files, header.expects.command)
    return text.digest(repr(parts))


def met_event(snap: Snapshot, goal_id: str, header: Header) -> GoalMet:
    """The event for a goal that is new. A commitment owes nothing from before this moment."""
    if not header.expects:
        return GoalMet(goal=goal_id)
    begins = header.begins.start(snap.zone) if header.begins else 0
    # A second before `from`, so that a due time at that very moment is owed.
    owed = next_due(snap, header, after=max(snap.now, begins - 1))
    files = [file for matches in _files_by_pattern(snap, goal_id, header) for file in matches]
    last_due = cron.latest(header.every, snap.zone, snap.now)
    # This period's work may have been done before the commitment was written down.
    is_done_already = any(max(last_due, begins) < file.modified <= snap.now for file in files)
    if is_done_already and not header.expects.command:
        owed = next_due(snap, header, after=owed)
    versions = tuple(file.version for file in files)
    return GoalMet(goal=goal_id, terms=terms_digest(snap, header), owed=owed, files=versions)


def files_seen_event(
    snap: Snapshot, goal_id: str, header: Header, history: GoalHistory
) -> GoalFilesSeen | None:
    """The event for new evidence, once each of the commitment's patterns has some."""
    fresh = [
        [file for file in matches if file.version not in history.files]
        for matches in _files_by_pattern(snap, goal_id, header)
    ]
    if not fresh or not all(fresh):
        return None
    files = [file for matches in fresh for file in matches]
    newest = max(files, key=lambda file: file.arrived)
    due_met = _due_time_met(snap, header, history, newest)
    return GoalFilesSeen(
        goal=goal_id,
        files=tuple(file.version for file in files),
        newest=newest.path,
        owed=next_due(snap, header, after=due_met),
        in_doubt=due_met if _is_late_work(snap, header, history, due_met) else None,
    )


def next_due(snap: Snapshot, header: Header, after: float) -> float:
    return next(cron.after(header.every, snap.zone, after))


def _due_time_met(snap: Snapshot, header: Header, history: GoalHistory, file: _File) -> float:
    """The latest due time that a new file meets: the first after it came."""
    last_due = cron.latest(header.every, snap.zone, snap.now)
    if (history.met_at or 0) <= file.arrived <= snap.now:
        came_in_time = file.arrived <= last_due
    else:
        # The file system's clock is not the company's. Unless the miss was seen, the file is taken to be in time.
        came_in_time = history.files_owed <= snap.now and history.state != "missed"
    return last_due if came_in_time else next_due(snap, header, after=snap.now)


def _is_late_work(snap: Snapshot, header: Header, history: GoalHistory, due_met: float) -> bool:
    """Whether new files look like the work of the last due time, although they also meet the next."""
    if due_met <= snap.now:
        return False
    last_due = cron.latest(header.every, snap.zone, snap.now)
    was_owed = history.files_owed <= last_due or history.in_doubt == last_due
    # After a week that was skipped, what comes just before the next due time is simply in time for that.
    is_nearer_the_last = snap.now - last_due < due_met - snap.now
    return was_owed and is_nearer_the_last


def _files_by_pattern(snap: Snapshot, goal_id: str, header: Header) -> list[list[_File]]:
    """The files of each pattern. One is read only if it has changed since the last look."""
    shelf = f"goal files {goal_id}"
    known: _Versions = snap.cache.get(shelf) or {}
    versions: _Versions = {}
    by_pattern = []
    for pattern in header.expects.files if header.expects else ():
        files = []
        for path in sorted(matching(pattern, snap.root)):
            with suppress(OSError):
                status = (snap.root / path).stat()
                if not stat.S_ISREG(status.st_mode):
                    continue
                stamp = (path, status.st_size, status.st_ctime_ns)
                version = known.get(stamp) or _version(snap.root, path)
                versions[stamp] = version
                files.append(
                    _File(path=path, version=version, modified=status.st_mtime, arrived=status.st_ctime)
                )
        by_pattern.append(files)
    if versions != known:
        snap.cache.put(shelf, versions)
    return by_pattern


def _version(root: Path, path: str) -> str:
    with (root / path).open("rb") as file:
        content = hashlib.file_digest(file, "sha256").hexdigest()
    return text.digest(f"{path}\n{content}")
