"""What becomes of each file when two histories meet. It works on git's objects, and touches no file."""

import posixpath
import re
from collections.abc import Mapping
from functools import cached_property

from orgos.core.reports import board
from orgos.core.reports.events import BoardSet
from orgos.core.signals import signal_files
from orgos.core.signals.events import MET, SignalClosed, SignalExpired
from orgos.core.state.snapshot import JOURNAL
from orgos.features.knowledge.folders import MEMORY
from orgos.features.sync import (
    conflicts,
    history,
    merge_file,
    merge_text,
    validate_merge,
)
from orgos.features.sync.git import Blob, Change, Git
from orgos.features.sync.merge_text import Rules, Side, Versions
from orgos.files import documents
from orgos.files.errors import OrgosError
from orgos.files.events import Line

_ARCHIVE = "signals/archive/"
_TASKS = "company/tasks/"
_DECISIONS = "company/decisions/"
# Files that grow by additions, so what both sides add at one place is no conflict.
_LOGS = (f"{MEMORY}/", _TASKS, _DECISIONS, "company/meetings/")
# Where two new files that share a name are simply two files.
_COLLECTIONS = (
    _ARCHIVE,
    _TASKS,
    "company/briefs/",
    "company/inbox/",
    "company/library/",
    "company/deliverables/",
)
_CLOSED_EVENTS = (SignalClosed.stored_name, SignalExpired.stored_name)
_MET_EVENTS = tuple(kind.stored_name for kind in MET)


class Merge:
    """The merge of their commit into ours. `files` is what must change on our side, with None for a deletion.

    Where both sides changed the same lines, theirs stand, since they were pushed first. Our version becomes a copy.
    """

    def __init__(self, git: Git, machine: str, base: str, ours: str, theirs: str) -> None:
        self._git = git
        self._machine = machine
        self._base_commit = base
        self._our_commit = ours
        self._their_commit = theirs
        self.ours = git.changes(base, ours)
        self.theirs = git.changes(base, theirs)
        self.files = {path: change.new for path, change in self.theirs.items() if path not in self.ours}
        for path, change in self.theirs.items():
            if path in self.ours and self.ours[path].new != change.new:
                self._merge_file(path, base=change.old, ours=self.ours[path].new, theirs=change.new)
        self._merge_moved_roles()
        self._refuse_file_over_folder()

    def _merge_file(self, path: str, base: Blob | None, ours: Blob | None, theirs: Blob | None) -> None:
        is_signal = posixpath.dirname(path) == signal_files.FOLDER and path.endswith(".md")
        # Archiving keeps a file's content, so the same blob in the archive shows where the signal went.
        was_archived = is_signal and base in self._archive_paths
        if not (ours and theirs):
            self._keep_edit(path, ours or theirs, archived_signal=base if was_archived else None)
        elif path.startswith(f"{JOURNAL}/"):
            self._join_journals(path, ours, theirs)
        elif was_archived or (is_signal and not base):
            self._keep_both_signals(path, ours, theirs)
        elif not base and path.startswith(_COLLECTIONS):
            self.files[path] = theirs
            self._keep_beside(path, ours)
        else:
            self._merge_edits(path, base, ours, theirs)

    def _keep_edit(self, path: str, edited: Blob | None, archived_signal: Blob | None) -> None:
        """An edit outlives a deletion, and so a signal stays open; unless the edit was to close it."""
        if archived_signal:
            written = self._read_signal(path, edited).record
            if written and written.header.status:
                self.files[path] = None
                self.files[self._archive_paths[archived_signal]] = edited
                return
        self.files[path] = edited

    def _join_journals(self, path: str, ours: Blob, theirs: Blob) -> None:
        # With no base no line is ever removed, and Latin-1 carries even damaged bytes through unchanged.
        versions = Versions(
            base="",
            ours=self._git.read(ours).decode("latin-1"),
            theirs=self._git.read(theirs).decode("latin-1"),
        )
        self.files[path] = self._git.store(merge_text.merge_as_sets(versions).encode("latin-1"))

    def _keep_both_signals(self, path: str, ours: Blob, theirs: Blob) -> None:
        """The name stays with the file that the merged journal knows by it."""
        our_signal = self._read_signal(path, ours)
        their_signal = self._read_signal(path, theirs)
        known = self._known_digest(path, candidates=(our_signal.digest, their_signal.digest))
        ours_stays = known == our_signal.digest
        self.files[path] = ours if ours_stays else theirs
        if not self._is_one_follow_up(ours, theirs, our_signal.record):
            self._keep_beside(path, theirs if ours_stays else ours)

    def _known_digest(self, path: str, candidates: tuple[str, str]) -> str | None:
        """Of two signals under one name: the one that was closed first, or else met first."""
        lines = history.in_order([*self._our_lines, *self._their_lines])
        # A name that is used again gives ids such as `feed@2`.
        about = [line for line in lines if str(line.data.get("signal")).partition("@")[0] == _stem(path)]
        for names in (_CLOSED_EVENTS, _MET_EVENTS):
            for line in about:
                if line.name in names and line.data.get("digest") in candidates:
                    return str(line.data["digest"])
        return None

    def _is_one_follow_up(self, ours: Blob, theirs: Blob, written: signal_files.Written | None) -> bool:
        """Whether both clones wrote the same owed signal. Two replies that say different things are two."""
        if not (written and written.header.cause):
            return False
        # The bodies alone, since each clone wrote a header of its own.
        bodies = {self._git.read(blob).partition(b"\n---\n")[2] for blob in (ours, theirs)}
        return written.header.type != "reply" or len(bodies) == 1

    def _merge_moved_roles(self) -> None:
        """A role that the two sides keep in different places would otherwise be defined twice."""
        our_paths = _role_paths(self.ours, other_side=self.theirs)
        their_paths = _role_paths(self.theirs, other_side=self.ours)
        for role, our_path in our_paths.items():
            if role in their_paths:
                self._merge_role(our_path, their_paths[role])

    def _merge_role(self, our_path: str, their_path: str) -> None:
        """An edit follows the other side's move. Where both sides chose a place, theirs stands."""
        ours = self.ours[our_path]
        theirs = self.theirs[their_path]
        assert ours.new and theirs.new
        only_we_moved = theirs.old and not ours.old
        path = our_path if only_we_moved else their_path
        self.files[our_path] = None
        self.files[their_path] = None
        if base := ours.old or theirs.old:
            self._merge_edits(path, base, ours.new, theirs.new)
        else:
            self.files[path] = theirs.new
            self._keep_as_conflict(path, ours.new)

    def _merge_edits(self, path: str, base: Blob | None, ours: Blob, theirs: Blob) -> None:
        versions = self._read_texts(base, ours, theirs)
        if versions is None:
            self.files[path] = theirs
            self._keep_as_conflict(path, ours)
            return
        rules = Rules(markdown=path.endswith(".md"), log=path.startswith(_LOGS), later=self._later_side(path))
        merged = merge_file.merge(self._git, path, versions, rules)
        # A change of mode, such as `chmod +x`, is kept from whichever side made it.
        mode = ours.mode if base and theirs.mode == base.mode else theirs.mode
        self.files[path] = self._git.store(merged.text.encode(), mode)
        if not merged.clean:
            self._keep_as_conflict(path, ours)

    def _later_side(self, path: str) -> Side | None:
        """The side on which orgos last wrote this task, decision or board, if it did so on both."""
        if path.startswith(_TASKS):
            return self._later_side_with("task", _stem(path))
        if path.startswith(_DECISIONS):
            return self._later_side_with("decision", _stem(path))
        if path.startswith(board.PATH):
            return self._later_side_with("event", BoardSet.stored_name)
        return None

    def _later_side_with(self, key: str, value: str) -> Side | None:
        ours = [(line.n, line.id) for line in self._our_lines if line.data.get(key) == value]
        theirs = [(line.n, line.id) for line in self._their_lines if line.data.get(key) == value]
        if not (ours and theirs):
            return None
        return "ours" if ours[-1] > theirs[-1] else "theirs"

    def _keep_beside(self, path: str, blob: Blob) -> None:
        self.files[conflicts.tagged_path(path, "also", blob)] = blob

    def _keep_as_conflict(self, path: str, ours: Blob) -> None:
        # Outside the company's root, a conflict is left to whoever owns the repository.
        if path.startswith("../"):
            raise OrgosError(
                "was changed in commits on both sides, and is not the company's. Run: git pull", path
            )
        self.files[conflicts.copy_path(path, self._machine, ours)] = ours

    def _refuse_file_over_folder(self) -> None:
        result = {path: change.new for path, change in self.ours.items()} | self.files
        present = {path for path, blob in result.items() if blob}
        folders = {path[: slash.start()] for path in present for slash in re.finditer("/", path)}
        if both := present & folders:
            raise OrgosError("is a file on one machine and a folder on another. Rename it here.", min(both))

    def _read_texts(self, base: Blob | None, ours: Blob, theirs: Blob) -> Versions | None:
        """None unless each is a file of UTF-8 text."""
        blobs = (base, ours, theirs)
        if any(blob and not blob.is_regular_file for blob in blobs):
            return None
        try:
            versions = Versions(*(self._git.read(blob).decode() for blob in blobs))
        except UnicodeDecodeError:
            return None
        return None if "\0" in "".join(versions) else versions

    def _read_signal(self, path: str, blob: Blob | None) -> documents.Document[signal_files.Written]:
        # As a file on disk is read, so that its digest is the one in the journal.
        content = re.sub(r"\r\n?", "\n", self._git.read(blob).decode("utf-8-sig", errors="replace"))
        return documents.parse(content, path, signal_files.read)

    @cached_property
    def _archive_paths(self) -> dict[Blob, str]:
        """The signals that either side has put in the archive, with their paths there."""
        changes = (*self.ours.items(), *self.theirs.items())
        return {change.new: path for path, change in changes if change.new and path.startswith(_ARCHIVE)}

    @cached_property
    def _our_lines(self) -> list[Line]:
        return history.added_lines(self._git, "diff-tree", "-r", self._base_commit, self._our_commit)

    @cached_property
    def _their_lines(self) -> list[Line]:
        return history.added_lines(self._git, "diff-tree", "-r", self._base_commit, self._their_commit)


def _role_paths(side: Mapping[str, Change], other_side: Mapping[str, Change]) -> dict[str, str]:
    """By role, the path at which one side has written its file and the other has none."""
    paths = {}
    for path, change in side.items():
        on_other_side = other_side[path].new if path in other_side else change.old
        role = validate_merge.role_id(path)
        if role and change.new and not on_other_side:
            paths[role] = path
    return paths


def _stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]
