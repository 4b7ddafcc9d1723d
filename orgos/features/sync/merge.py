"""What becomes of each file when two histories meet. It works on git's objects, and touches no file."""

import posixpath
import re
from functools import cached_property
from typing import Any

from orgos.core.reports import board
from orgos.core.signals import signal_files
from orgos.core.signals.lifecycle import MET
from orgos.core.state.snapshot import JOURNAL
from orgos.features.knowledge.folders import MEMORY
from orgos.features.sync import commits, texts, validate_merge
from orgos.features.sync.git import Blob, Change, Git
from orgos.features.sync.texts import Rules, Versions
from orgos.files import documents, text
from orgos.files.errors import OrgosError

CONFLICTS = "company/conflicts"
_ARCHIVE = "signals/archive/"
_TASKS = "company/tasks/"
_DECISIONS = "company/decisions/"
_LOGS = (f"{MEMORY}/", _TASKS, _DECISIONS)
# Where two new files that share a name are simply two files.
_COLLECTIONS = (
    _ARCHIVE,
    _TASKS,
    *(f"company/{name}/" for name in ("briefs", "inbox", "library", "deliverables")),
)
_CLOSINGS = ("signal.closed", "signal.expired")


class Merge:
    """`files` is what changes on our side. A path whose lines both sides changed gets theirs, and ours a copy."""

    def __init__(self, git: Git, machine: str, base: str, ours: str, theirs: str) -> None:
        self._git, self._machine, self._commits = git, machine, (base, ours, theirs)
        self._ours, self.theirs = git.changes(base, ours), git.changes(base, theirs)
        self.files: dict[str, Blob | None] = {}
        clashes = []
        for path, change in self.theirs.items():
            if path not in self._ours:
                self.files[path] = change.new
            elif self._ours[path].new != change.new:
                clashes.append(path)
        for path in clashes:
            self._reconcile(path, self._ours[path].new, self.theirs[path])
        for pair in self._twin_roles():
            self._one_role(*pair)
        self._refuse_file_over_folder()

    def _reconcile(self, path: str, ours: Blob | None, change: Change) -> None:
        base, theirs = change
        is_signal = posixpath.dirname(path) == signal_files.FOLDER and path.endswith(".md")
        if not (ours and theirs):
            self._keep_edited(path, ours or theirs, base if is_signal else None)
        elif path.startswith(f"{JOURNAL}/"):
            versions = Versions(*(self._git.read(blob).decode("latin-1") for blob in (None, ours, theirs)))
            self.files[path] = self._git.store(texts.line_set(versions).encode("latin-1"))
        elif is_signal and (not base or base in self._archived):
            self._two_signals(path, ours, theirs)
        elif not base and path.startswith(_COLLECTIONS):
            self.files |= {path: theirs, self._beside(path, ours): ours}
        else:
            self._edited_twice(path, base, ours, theirs)

    def _twin_roles(self) -> list[tuple[str, str]]:
        """Our path and theirs, for each role that the two sides keep in different places."""
        ours, theirs = (
            {
                validate_merge.role_id(path): path
                for path, (old, new) in side.items()
                if new and (not other[path].new if path in other else not old)
            }
            for side, other in ((self._ours, self.theirs), (self.theirs, self._ours))
        )
        return [(path, theirs[role]) for role, path in ours.items() if role and role in theirs]

    def _one_role(self, here: str, there: str) -> None:
        """An edit follows the other side's move. Where both sides chose a place, theirs stands."""
        (was_here, ours), (was_there, theirs) = self._ours[here], self.theirs[there]
        assert ours and theirs
        path = here if was_there and not was_here else there
        self.files |= {here: None, there: None}
        if base := was_here or was_there:
            self._edited_twice(path, base, ours, theirs)
        else:
            self.files |= {path: theirs, self._beside(f"{CONFLICTS}/{path}", ours): ours}

    def _keep_edited(self, path: str, edited: Blob | None, signal: Blob | None) -> None:
        """An edit outlives a deletion, and so a signal stays open; unless the edit was to close it."""
        written = self._signal(path, edited).record if signal in self._archived else None
        if signal and written and written.header.status:
            self.files |= {path: None, self._archived[signal]: edited}
        else:
            self.files[path] = edited

    def _two_signals(self, path: str, ours: Blob, theirs: Blob) -> None:
        """The name stays with the file that the merged journal knows by it."""
        one, other = self._signal(path, ours), self._signal(path, theirs)
        stem = posixpath.splitext(posixpath.basename(path))[0]
        events = [e for e in self._events if str(e.get("signal")).partition("@")[0] == stem]
        known = (e.get("digest") for names in (_CLOSINGS, MET) for e in events if e.get("event") in names)
        first = next((digest for digest in known if digest in (one.digest, other.digest)), None)
        kept, second = (ours, theirs) if first == one.digest else (theirs, ours)
        self.files[path] = kept
        if not self._one_follow_up(ours, theirs, one.record):
            self.files[self._beside(path, second)] = second

    def _one_follow_up(self, ours: Blob, theirs: Blob, written: signal_files.Written | None) -> bool:
        """Whether both clones wrote the same owed signal. Two replies that say different things are two."""
        if not (written and written.header.cause):
            return False
        bodies = {self._git.read(blob).partition(b"\n---\n")[2] for blob in (ours, theirs)}
        return written.header.type != "reply" or len(bodies) == 1

    def _edited_twice(self, path: str, base: Blob | None, ours: Blob, theirs: Blob) -> None:
        merged = texts.Merged("", False)
        if versions := self._texts(base, ours, theirs):
            rules = Rules(path.endswith(".md"), path.startswith(_LOGS), self._later(path))
            merged = texts.merge(self._git, versions, rules)
            if validate_merge.is_broken(path, merged.text, versions):
                merged = texts.Merged(versions.theirs, False)
            mode = ours.mode if base and theirs.mode == base.mode else theirs.mode
            theirs = self._git.store(merged.text.encode(), mode)
        self.files[path] = theirs
        if not merged.clean:
            if path.startswith("../"):
                raise OrgosError(
                    "was changed in commits on both sides, and is not the company's. Run: git pull", path
                )
            self.files[self._beside(f"{CONFLICTS}/{path}", ours)] = ours

    def _texts(self, *blobs: Blob | None) -> Versions | None:
        if any(blob and not blob.mode.startswith("100") for blob in blobs):
            return None  # a link or a submodule
        try:
            versions = Versions(*(self._git.read(blob).decode() for blob in blobs))
        except UnicodeDecodeError:
            return None
        return None if "\0" in "".join(versions) else versions

    def _later(self, path: str) -> str:
        """The side on which orgos last wrote this task, decision or board, if it did so on both."""
        stem = posixpath.splitext(posixpath.basename(path))[0]
        fields = {_TASKS: ("task", stem), _DECISIONS: ("decision", stem), board.PATH: ("event", "board.set")}
        key, value = next((field for start, field in fields.items() if path.startswith(start)), ("", ""))
        if not key:
            return ""
        ours, theirs = ([(e["n"], e["id"]) for e in side if e.get(key) == value] for side in self._sides)
        return "" if not (ours and theirs) else "ours" if ours[-1] > theirs[-1] else "theirs"

    def _beside(self, path: str, blob: Blob) -> str:
        stem, suffix = posixpath.splitext(path)
        return f"{stem}--{text.slug(self._machine) if path.startswith(CONFLICTS) else 'also'}-{blob.id[:6]}{suffix}"

    def _signal(self, path: str, blob: Blob | None) -> documents.Document[signal_files.Written]:
        content = re.sub(r"\r\n?", "\n", self._git.read(blob).decode("utf-8-sig", errors="replace"))
        return documents.parse(content, path, signal_files.read)

    def _refuse_file_over_folder(self) -> None:
        result = {path: change.new for path, change in self._ours.items()} | self.files
        present = {path for path, blob in result.items() if blob}
        folders = {path[: slash.start()] for path in present for slash in re.finditer("/", path)}
        for path in present & folders:
            raise OrgosError("is a file on one machine and a folder on another. Rename it here.", path)

    @cached_property
    def _archived(self) -> dict[Blob, str]:
        """The signals that either side has put in the archive, with their paths there."""
        changes = (*self._ours.items(), *self.theirs.items())
        return {change.new: path for path, change in changes if change.new and path.startswith(_ARCHIVE)}

    @cached_property
    def _sides(self) -> list[list[dict[str, Any]]]:
        base, *tips = self._commits
        return [commits.added_events(self._git, "diff-tree", "-r", base, tip) for tip in tips]

    @cached_property
    def _events(self) -> list[dict[str, Any]]:
        return sorted(
            [*self._sides[0], *self._sides[1]], key=lambda event: (int(event["n"]), str(event["id"]))
        )


def original(copy: str) -> str:
    """The path of which this file under CONFLICTS is another version."""
    return re.sub(r"--[a-z0-9-]*-[0-9a-f]{6}(?=(\.[^./]*)?$)", "", copy.removeprefix(f"{CONFLICTS}/"))
