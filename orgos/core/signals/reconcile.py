"""Comparing `signals/` with the journal. A writer journals what this finds; a reader takes it as provisional."""

from datetime import UTC
from typing import NamedTuple

from orgos.core.signals import lifecycle, resolve, signal_files
from orgos.core.signals.events import (
    SignalArchived,
    SignalEdited,
    SignalEvent,
    SignalHandoff,
    SignalMet,
    SignalRenamed,
    SignalTerms,
    SignalWithdrawn,
)
from orgos.core.signals.lifecycle import SIGNALS, Signal
from orgos.core.signals.signal_files import FOLDER, Written
from orgos.core.state.snapshot import Snapshot
from orgos.files import text, times
from orgos.files.documents import Document
from orgos.files.errors import OrgosError, Problem


class NewFile(NamedTuple):
    """A file that no writer has met, and what it was found to mean."""

    file: Document[Written]
    event: SignalEvent
    signal: Signal


def known_new_files(snap: Snapshot) -> dict[str, NewFile]:
    """Empty, unless the dashboard puts the `new_files` of its last look in its place, with `snap.assume`.

    That spares it resolving the same files for every page, until a writer journals them.
    """
    return {}


class Reconciliation:
    """The signals as their files have them now. Get it with `snap.memo(Reconciliation)`."""

    def __init__(self, snap: Snapshot) -> None:
        self.signals = dict(snap.ledger.live(SIGNALS))  # as they are once `events` are journalled
        self.events: list[SignalEvent] = []  # yet to be journalled, so they have no `at`
        self.unreadable: dict[str, Problem] = {}  # files that are not delivered, by path
        self.leftovers: dict[str, Signal] = {}  # by path: a closed signal's file, back from a backup or clone
        self.new_files: dict[str, NewFile] = {}  # by path
        self._snap = snap
        self._unmatched = dict(signal_files.by_path(snap))  # the files that no known signal has claimed

        vanished = [signal for signal in self._match_unchanged() if not self._match(signal)]
        self._meet_new_files(vanished)
        # Only now is it known which of them were renamed, and not deleted.
        for signal in vanished:
            current = self.signals[signal.id]
            if current.waiting and not current.end:
                self._add(SignalWithdrawn(signal=signal.id, title=signal.title))

    def _match_unchanged(self) -> list[Signal]:
        """Match the open signals whose files are as they were, which is nearly all, and give the rest."""
        unmatched = self._unmatched
        rest = []
        for signal in self.signals.values():
            file = unmatched.get(signal.path)
            unchanged = file and file.digest == signal.digest
            if unchanged and signal.marks and not signal.end and signal.archived is None:
                del unmatched[signal.path]
            else:
                rest.append(signal)
        return rest

    def _match(self, signal: Signal) -> bool:
        """Match a known signal with its file. False if an open one has none."""
        file = self._unmatched.get(signal.path)
        if signal.end:
            self._match_closed(signal, file)
            return True
        is_in_place = file and file.digest == signal.digest
        if signal.archived is not None and not is_in_place:
            # It was reopened, and its file is yet to be moved back from the archive.
            return (self._snap.root / signal.archived).is_file()
        if file is None:
            return False
        self._edit(signal, self._unmatched.pop(signal.path))
        return True

    def _match_closed(self, signal: Signal, file: Document[Written] | None) -> None:
        """Its file is yet to be archived, or was moved just before a crash, or is gone."""
        if self._is_in_archive(signal):
            self._add(SignalArchived(signal=signal.id, path=archive_path(signal)))
        elif file and (file.digest == signal.digest or _is_closed_by_hand(file)):
            del self._unmatched[signal.path]
        else:
            # Any other text under its name is a new signal.
            self._add(SignalArchived(signal=signal.id, path=""))

    def _is_in_archive(self, signal: Signal) -> bool:
        try:
            return text.digest(text.read(self._snap.root, archive_path(signal))) == signal.digest
        except OrgosError:
            return False

    def _edit(self, signal: Signal, file: Document[Written]) -> None:
        """Note the terms that its file now gives, if they differ or the file has come back."""
        edited = self._resolve(signal, file)
        if edited is None:
            return
        terms = lifecycle.changed_terms(signal, edited)
        has_come_back = signal.end or signal.archived is not None
        if terms or has_come_back:
            self.signals.setdefault(signal.id, signal)  # a withdrawn one is not among the live
            self._add(SignalEdited(signal=signal.id).replace(**terms))

    def _meet_new_files(self, vanished: list[Signal]) -> None:
        vanished_by_digest = {signal.digest: signal for signal in vanished}
        # Where a file has vanished, a new one may now be its new name.
        known = {} if vanished else self._snap.once(known_new_files)
        for path in sorted(self._unmatched):
            file = self._unmatched[path]
            earlier = known.get(path)
            if earlier and self._still_holds(earlier, file):
                self._meet_again(path, earlier)
            elif file.record:
                self._meet(path, file, renamed=vanished_by_digest.pop(file.digest, None))
            elif file.error:
                self.unreadable[path] = file.error

    def _still_holds(self, known: NewFile, file: Document[Written]) -> bool:
        """Whether an earlier look at this file can stand for another."""
        then = known.file
        is_same_file = then is file or (then.digest == file.digest and then.mtime == file.mtime)
        return is_same_file and known.signal.id not in self.signals

    def _meet_again(self, path: str, known: NewFile) -> None:
        self.events.append(known.event)
        self.signals[known.signal.id] = known.signal
        self.new_files[path] = known

    def _meet(self, path: str, file: Document[Written], renamed: Signal | None) -> None:
        """Take in a file that no live signal has claimed. Only in the last case is it a new signal.

        `renamed` is the open signal whose file had the same text, and has vanished.
        """
        namesakes, free_id = self._namesakes(path)
        # The latest signal that lay at this very path.
        last = next((signal for signal in reversed(namesakes) if signal.path == path), None)
        if renamed:
            # Given its old name again, it takes its old id.
            new_id = last.id if last and last.end == "renamed" else free_id
            self._rename(renamed, new_id, path)
        elif last and last.end == "withdrawn" and _is_file_of(last, file):
            self._edit(last, file)
        elif last and file.digest in last.copies:
            self.leftovers[path] = last  # another clone wrote the same follow-up
        elif closed := self._closed_with_same_text(namesakes, file):
            self.leftovers[path] = closed
        elif new := self._resolve(Signal(id=free_id, path=path), file):
            team = self._snap.team
            is_from_role_or_rule = new.cause or team.find(new.sender) in team.roles
            # One that arrives closed, as with `status: done`, hands nothing to anyone.
            kind = SignalHandoff if is_from_role_or_rule and new.waiting else SignalMet
            self._add(kind(signal=free_id).replace(**lifecycle.changed_terms(None, new)))
            if not namesakes:  # or else its id depends on other files
                self.new_files[path] = NewFile(file=file, event=self.events[-1], signal=self.signals[free_id])

    def _closed_with_same_text(self, namesakes: list[Signal], file: Document[Written]) -> Signal | None:
        """The signal whose file this is, back from a backup. With no `created`, the text counts as sent anew."""
        if not namesakes or not file.need().header.created:
            return None
        for signal in namesakes:
            if signal.end in ("done", "cancelled", "expired"):
                # Each of its versions counts: the backup may be from before `status: done` was typed.
                events = self._snap.ledger.events(SIGNALS, signal.id)
                if any(isinstance(event, SignalTerms) and event.digest == file.digest for event in events):
                    return signal
        return None

    def _rename(self, old: Signal, new_id: str, path: str) -> None:
        event = SignalRenamed(signal=new_id, was=old.id, escalated=old.escalated, snoozed=dict(old.snoozed))
        self._add(event.replace(**lifecycle.changed_terms(None, old._replace(path=path))))

    def _namesakes(self, path: str) -> tuple[list[Signal], str]:
        """The signals that have had this file's name (`a`, `a@2`, ...), and the next id for it."""
        stem = path.rpartition("/")[2].rpartition(".")[0]
        namesakes: list[Signal] = []
        key = stem
        while signal := self.signals.get(key) or self._snap.ledger.get(SIGNALS, key):
            namesakes.append(signal)
            key = f"{stem}@{len(namesakes) + 1}"
        return namesakes, key

    def _resolve(self, known: Signal, file: Document[Written]) -> Signal | None:
        """`known` with the terms of its file, or None if the file cannot be delivered."""
        try:
            return resolve.resolve_signal(
                self._snap, known._replace(digest=file.digest), file.need().header, file.mtime
            )
        except OrgosError as error:
            self.unreadable[known.path] = error.problem
            return None

    def _add(self, event: SignalEvent) -> None:
        self.events.append(event)
        # Fold it as it will be read back, with its times rounded, so that a reader sees what a writer will.
        as_journalled = event.load({**event.dump(), "at": self._snap.now})
        for key in lifecycle.keys(as_journalled):
            if signal := lifecycle.fold(self.signals.get(key), as_journalled, key):
                self.signals[key] = signal


def _is_closed_by_hand(file: Document[Written]) -> bool:
    return bool(file.record and file.record.header.status)


def _is_file_of(signal: Signal, file: Document[Written]) -> bool:
    """Whether a file under a withdrawn signal's name is that signal come back, and not a new one."""
    return signal.digest == file.digest or signal.title == file.need().header.title


def archive_path(signal: Signal) -> str:
    """Where its file goes once it is closed. The month is in UTC, so that every clone chooses the same."""
    month = times.show(signal.created, UTC, "%Y-%m")
    return f"{FOLDER}/archive/{month}/{signal.id}.md"
