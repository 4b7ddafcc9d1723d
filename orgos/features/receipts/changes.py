"""The files that changed during a run, and for each, whether someone else may have changed it."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from orgos.core.schedule import runs
from orgos.core.signals import inbox
from orgos.core.signals.events import MET, SignalArchived
from orgos.core.signals.signal_files import FOLDER as SIGNALS
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import HOUSEKEEPER
from orgos.features.decisions.record import FOLDER as DECISIONS
from orgos.features.gate import protected, settings
from orgos.features.receipts import captures
from orgos.features.receipts.captures import RunCaptures
from orgos.features.receipts.store import Version
from orgos.features.receipts.trail import Trail
from orgos.features.sync import arrivals
from orgos.features.tasks.task_files import FOLDER as TASKS
from orgos.files.events import Line

_ARCHIVE = f"{SIGNALS}/archive/"
_SENT_BY_COMMAND = re.compile(r"-[0-9a-f]{6}$")  # how `signal send` ends an id

Kind = Literal["added", "changed", "removed"]


class Change(NamedTuple):
    path: str  # relative to the root, so a workdir's may start with ../
    before: Version | None
    after: Version | None
    at: float = 0  # when it was last changed, by the real clock
    doubt: str = ""  # why it may not be the run's doing
    possibly: tuple[str, ...] = ()  # the other runs whose doing it may be

    @property
    def kind(self) -> Kind:
        if self.before is None:
            return "added"
        return "changed" if self.after else "removed"


def during(snap: Snapshot, trail: Trail, captured: RunCaptures) -> list[Change]:
    """By path, and without orgos's own filing of signals, which the journal tells better."""
    changes = _copied_changes(snap, captured)
    _drop_sent_signals(trail, changes)
    _drop_moves_to_archive(snap, trail, changes)
    _drop_moves_from_archive(changes)
    if not changes:
        return []
    doubts = _Doubts(snap, trail, captured)
    return [doubts.mark(changes[path]) for path in sorted(changes)]


def _copied_changes(snap: Snapshot, captured: RunCaptures) -> dict[str, Change]:
    changes = {}
    for watched in captured.folders:
        uncopied = {
            path for capture in (watched.before, watched.after) if capture for path in capture.uncopied
        }
        uncopied_folders = tuple(path for path in uncopied if path.endswith("/"))
        for difference in watched.differences:
            # A file that only one capture passed over would look as if it had come or gone.
            if difference.path not in uncopied and not difference.path.startswith(uncopied_folders):
                path = watched.from_root(snap.root, difference.path)
                at = watched.changed_at.get(difference.path, 0)
                changes[path] = Change(path=path, before=difference.before, after=difference.after, at=at)
    return changes


def _drop_sent_signals(trail: Trail, changes: dict[str, Change]) -> None:
    for met in trail.during(*MET):
        # One that names no sender, and that no command made, may be a file that the run wrote.
        is_explained = trail.caused(met) or met.sender or _SENT_BY_COMMAND.search(met.signal)
        if is_explained and met.path in changes and changes[met.path].kind == "added":
            del changes[met.path]


def _drop_moves_to_archive(snap: Snapshot, trail: Trail, changes: dict[str, Change]) -> None:
    """Each shows as one file added and one removed."""
    for archived in trail.during(SignalArchived):
        added = changes.pop(archived.path, None)
        signal = inbox.get(snap, archived.signal)
        if added is None or signal is None:
            continue
        removed = changes.pop(signal.path, None)
        if removed and removed.before != added.after:
            changes[removed.path] = removed._replace(after=added.after)  # it was edited before it was moved


def _drop_moves_from_archive(changes: dict[str, Change]) -> None:
    """A reopened signal's file is known by its content: the same has left the archive."""
    archived_path_by_blob = {
        change.before.blob: change.path
        for change in changes.values()
        if change.path.startswith(_ARCHIVE) and change.before and not change.after
    }
    for change in list(changes.values()):
        is_new_signal = change.path.startswith(f"{SIGNALS}/") and change.kind == "added"
        if is_new_signal and change.after and change.after.blob in archived_path_by_blob:
            del changes[change.path]
            del changes[archived_path_by_blob.pop(change.after.blob)]


class _Doubts:
    """All that is known of who else was changing files."""

    def __init__(self, snap: Snapshot, trail: Trail, captured: RunCaptures) -> None:
        self._snap = snap
        self._is_late = captured.late
        self._began = captured.began
        self._captures_by_run = {
            start.run: captures.read(snap.clone, start.run) for start in trail.overlapping
        }
        self._changes_by_run = {
            run_id: _copied_changes(snap, theirs)
            for run_id, theirs in self._captures_by_run.items()
            if theirs
        }
        self._pulled = arrivals.during(runs.folder(snap.clone.own, trail.run.id))
        self._actor_by_path = dict(_paths_in_others_events(trail))
        self._in_own_events = {
            path for line in trail.meanwhile if trail.caused(line) for path in _paths_in(line)
        }
        self._founder_edits = trail.founder_edits
        self._founders_areas = [*protected.FOUNDERS_AREAS, *settings.read_gates(snap).protect]

    def mark(self, change: Change) -> Change:
        possibly = tuple(
            run_id for run_id in self._captures_by_run if self._may_have_changed(run_id, change.path)
        )
        return change._replace(possibly=possibly, doubt=self._reason(change, possibly))

    def _reason(self, change: Change, possibly: tuple[str, ...]) -> str:
        path = change.path
        root = str(self._snap.root)
        if possibly:
            return f"possibly the work of {' or '.join(possibly)}, which ran at the same time"
        if path in self._pulled:
            return "a sync brought it from another machine meanwhile"
        if path in self._actor_by_path:
            return f"possibly the work of {self._actor_by_path[path]}"
        if any(protected.touches(f"{root}/{path}", root, area) for area in self._founders_areas):
            return "possibly the founder's own edit, since the file is protected"
        if self._is_late:
            return "possibly a later edit, since the run was found dead only afterwards"
        return "" if path in self._in_own_events else self._founders_edit(change)

    def _founders_edit(self, change: Change) -> str:
        edits = self._founder_edits
        if doubt := edits.doubt(change.path):
            return doubt
        if change.kind == "removed":
            return ""  # whoever edited it first, bringing it back overwrites nothing
        return edits.doubt_by_time(change.path, run_began=self._began, last_changed=change.at)

    def _may_have_changed(self, run_id: str, path: str) -> bool:
        captured = self._captures_by_run[run_id]
        if captured is None:
            return path.startswith("company/")  # a built-in job, and those write nowhere else
        folders = [watched.folder for watched in captured.folders if watched.after]
        is_in_company = "." in folders and not path.startswith("../")
        if is_in_company or path.startswith(tuple(f"{folder}/" for folder in folders)):
            # Whatever changed while both were going is among the changes of both.
            return path in self._changes_by_run[run_id]
        return True  # it is still going, or was not captured in that folder, so nothing rules it out


def _paths_in_others_events(trail: Trail) -> Iterator[tuple[str, str]]:
    """Each file that an event of the time is about, and whose event that is, unless it is the run's."""
    for line in trail.meanwhile:
        # These two only say that a signal's file changed, and not by whom.
        if trail.caused(line) or line.name in ("signal.edited", "signal.renamed"):
            continue
        who = "someone else" if line.actor == HOUSEKEEPER else line.actor
        for path in _paths_in(line):
            yield path, who


def _paths_in(line: Line) -> Iterator[str]:
    """The files that an event is about."""
    if path := line.data.get("path"):
        yield str(path)
    if task := line.data.get("task"):
        yield f"{TASKS}/{task}.md"
    if decision := line.data.get("decision"):
        yield f"{DECISIONS}/{decision}.md"
