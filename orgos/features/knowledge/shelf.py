"""The notes of the inbox and the library, and which of them are past their shelf life."""

from orgos.core.state.snapshot import Snapshot
from orgos.features.knowledge import notes
from orgos.features.knowledge.notes import INBOX, LIBRARY, Names, Note
from orgos.files import times
from orgos.files.documents import Document, Documents
from orgos.files.errors import OrgosError, unknown


def notes_in(docs: Documents, *folders: str) -> dict[str, Document[Note]]:
    """By path. Pictures and other attachments may lie beside notes, and are passed over."""
    found = (docs.folder(folder, Note, notes.read_note, limit=notes.LIMIT) for folder in folders)
    return {path: file for some in found for path, file in some.items() if file.record or file.error}


class Shelf:
    """Get it with `snap.memo(Shelf)`. Given `docs` of its own, it needs no lock."""

    def __init__(self, snap: Snapshot, docs: Documents | None = None) -> None:
        self._snap = snap
        self.files = notes_in(docs or snap.docs, INBOX, LIBRARY)
        self.notes = {path: file.record for path, file in self.files.items() if file.record}
        whole = {path: note.header.supersedes for path, note in self.notes.items() if not note.missing}
        self.successors = notes.successors({new: old for new, old in whole.items() if old}, self.files)

    def successor(self, path: str, note: Note) -> str:
        return self.successors.get(path) or note.header.superseded_by

    def stale(self, path: str, note: Note) -> str:
        """Why the note no longer counts, or "" if it does."""
        if successor := self.successor(path, note):
            return f"superseded by {successor}"
        expires, zone = note.expires(self._snap.zone), self._snap.zone
        if expires is not None and expires <= self._snap.now:
            return f"expired after {times.show(expires - 1, zone, '%Y-%m-%d')}"
        return ""

    def find(self, name: str) -> str:
        """The note that a path, a name or the unique start of a name means."""
        found = Names(self.files).find(name) or [
            path for path in self.files if name and notes.stem(path).startswith(notes.stem(name) or name)
        ]
        if "kernel/" in name or "context/" in name:
            found = [path for path in found if path.endswith(name)]
        if len(found) > 1:
            raise OrgosError(f"'{name}' could be {' or '.join(sorted(found)[:5])}. Write its path.")
        if not found:
            raise OrgosError(unknown("note of the inbox or library", name, self.files))
        return found[0]
