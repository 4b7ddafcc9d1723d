"""Comparing `signals/` with the journal. A writer journals what this finds; a reader takes it as provisional."""

import json
from collections.abc import Iterator
from datetime import UTC
from itertools import count
from typing import Any

from orgos.core.signals import lifecycle, resolve, signal_files
from orgos.core.signals.events import SignalEvent, SignalTerms
from orgos.core.signals.lifecycle import SIGNALS, Signal
from orgos.core.signals.signal_files import FOLDER, Written
from orgos.core.state.snapshot import Snapshot
from orgos.files import text, times
from orgos.files.documents import Document
from orgos.files.errors import OrgosError, Problem
from orgos.files.journal import Line


class Reconciliation:
    """Get it with `snap.memo(Reconciliation)`."""

    def __init__(self, snap: Snapshot) -> None:
        self.signals = dict(snap.ledger.live(SIGNALS))  # as they are once `events` are journalled
        self.events: list[SignalEvent] = []  # yet to be journalled, so they have no `at`
        self.unreadable: dict[str, Problem] = {}  # files that are not delivered, by path
        self.leftovers: dict[str, Signal] = {}  # a second clone's copy of a follow-up that is closed
        self._snap, self._new = snap, dict(signal_files.by_path(snap))
        vanished = [signal for signal in self._changed() if not self._claim(signal)]
        by_digest = {signal.digest: signal for signal in vanished}
        for path, file in sorted(self._new.items()):
            if file.record:
                self._meet(path, file, by_digest)
            elif file.error:
                self.unreadable[path] = file.error
        for signal in vanished:
            if self.signals[signal.id].waiting and not self.signals[signal.id].end:
                self._note("signal.withdrawn", signal, title=signal.title)

    def _changed(self) -> list[Signal]:
        """Set aside the open signals whose files are as they were, which is nearly all, and give the rest."""
        new, rest = self._new, []
        for signal in self.signals.values():
            file = new.get(signal.path)
            if (
                file
                and file.digest == signal.digest
                and signal.marks
                and not signal.end
                and signal.archived is None
            ):
                del new[signal.path]
            else:
                rest.append(signal)
        return rest

    def _claim(self, signal: Signal) -> bool:
        """Match a known signal with its file. False if an open one has none."""
        file = self._new.get(signal.path)
        same = file is not None and file.digest == signal.digest
        if signal.end:
            self._claim_closed(signal, file, same)
        elif signal.archived is not None and not same:
            return (self._snap.root / signal.archived).is_file()  # reopened, and its file is on its way back
        elif file is None:
            return False
        else:
            self._edit(signal, self._new.pop(signal.path))
        return True

    def _claim_closed(self, signal: Signal, file: Document[Written] | None, same: bool) -> None:
        target = archive_path(signal)
        try:
            moved = text.digest(text.read(self._snap.root, target)) == signal.digest
        except OrgosError:
            moved = False
        if not moved and (same or (file and file.record and file.record.header.status)):
            del self._new[signal.path]
        else:
            self._note("signal.archived", signal, path=target if moved else "")

    def _edit(self, signal: Signal, file: Document[Written]) -> None:
        if new := self._terms(signal, file):
            differences = lifecycle.changes(signal, new)
            if differences or signal.end or signal.archived is not None:
                self._note("signal.edited", signal, **differences)

    def _meet(self, path: str, file: Document[Written], vanished: dict[str, Signal]) -> None:
        past, free = self._generations(path)
        last = next((signal for signal in reversed(past) if signal.path == path), None)
        if old := vanished.pop(file.digest, None):
            key = last.id if last and last.end == "renamed" else free
            fields = lifecycle.changes(None, old._replace(path=path))
            snoozed = {share: times.iso(until) for share, until in old.snoozed}
            self._note(
                "signal.renamed", Signal(key), **fields, was=old.id, escalated=old.escalated, snoozed=snoozed
            )
        elif (
            last
            and last.end == "withdrawn"
            and (last.digest == file.digest or last.title == file.need().header.title)
        ):
            self._edit(last, file)
        elif last and file.digest in last.copies:
            self.leftovers[path] = last
        elif new := self._terms(Signal(free, path), file):
            handoff = new.cause or self._snap.team.find(new.sender) in self._snap.team.roles
            self._note(lifecycle.MET[bool(handoff)], Signal(free), **lifecycle.changes(None, new))

    def _generations(self, path: str) -> tuple[list[Signal], str]:
        """The signals that have had this file's name, and the next id for it."""
        stem, past = path.rpartition("/")[2].rpartition(".")[0], []
        keys = (stem if number == 1 else f"{stem}@{number}" for number in count(1))
        while found := self.signals.get(key := next(keys)) or self._snap.ledger.get(SIGNALS, key):
            past.append(found)
        return past, key

    def _terms(self, base: Signal, file: Document[Written]) -> Signal | None:
        try:
            return resolve.resolve_signal(
                self._snap, base._replace(digest=file.digest), file.need().header, file.mtime
            )
        except OrgosError as error:
            self.unreadable[base.path] = error.problem
            return None

    def _note(self, name: str, signal: Signal, /, **fields: Any) -> None:
        data = {"event": name, "signal": signal.id, **fields}
        kinds = (*SignalEvent.__subclasses__(), *SignalTerms.__subclasses__())
        kind = next(kind for kind in kinds if kind.stored_name == name)
        self.events.append(kind.load(json.loads(json.dumps(data))))
        event = Line(0, "", self._snap.now, name, data)
        for key in lifecycle.keys(event):
            base = self.signals.get(key) or (signal if signal.path else None)
            if state := lifecycle.fold(base, event, key):
                self.signals[key] = state


def archive_path(signal: Signal) -> str:
    return f"{FOLDER}/archive/{times.show(signal.created, UTC, '%Y-%m')}/{signal.id}.md"


def numbered(path: str) -> Iterator[str]:
    """`path`, and then the names to try where it is taken."""
    stem = path.rpartition(".")[0]
    return (path if number == 1 else f"{stem}-{number}.md" for number in count(1))
