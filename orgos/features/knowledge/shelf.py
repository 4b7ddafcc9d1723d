"""The notes of the inbox and the library, and which of them are past their shelf life."""

from orgos.core.state.snapshot import Snapshot
from orgos.features.knowledge import notes, references
from orgos.features.knowledge.folders import INBOX, LIBRARY
from orgos.features.knowledge.notes import Note
from orgos.files.documents import Document, Documents
from orgos.files.errors import OrgosError, unknown


def notes_in(docs: Documents, *folders: str) -> dict[str, Document[Note]]:
    """By path. Pictures and other attachments may lie beside notes, and are passed over."""
    files: dict[str, Document[Note]] = {}
    for folder in folders:
        files |= docs.folder(folder, Note, notes.read_note, limit=notes.SIZE_LIMIT)
    return {path: file for path, file in files.items() if file.record or file.error}


class Shelf:
    """Every note, read once. Get it with `snap.memo(Shelf)`, or outside the lock give it `docs` of its own."""

    def __init__(self, snap: Snapshot, docs: Documents | None = None) -> None:
        self._snap = snap
        self.files = notes_in(docs or snap.docs, INBOX, LIBRARY)
        self.notes = {path: file.record for path, file in self.files.items() if file.record}
        # A note that search does not know retires nothing: neither of the two could be found.
        supersedes = {
            path: note.header.supersedes
            for path, note in self.notes.items()
            if note.header.supersedes and not note.missing
        }
        self.successors = references.successors(supersedes, self.files)

    def successor(self, path: str, note: Note) -> str:
        """The note that replaces this one, by either's header, or "" if none does."""
        return self.successors.get(path) or note.header.superseded_by

    def why_stale(self, path: str, note: Note) -> str:
        """Why the note no longer counts, or "" if it does."""
        if successor := self.successor(path, note):
            return f"superseded by {successor}"
        expires = note.expires(self._snap.zone)
        if expires is not None and expires <= self._snap.now:
            # A date ends at the next midnight, so the second before it is on the day that was written.
            return f"expired after {notes.day(expires - 1, self._snap.zone)}"
        return ""

    def find(self, name: str) -> str:
        """The note that a path, a name or the unique start of a name means."""
        matches = references.Names(self.files).find(name)
        if name and not matches:
            start = references.stem(name) or name
            matches = [path for path in self.files if references.stem(path).startswith(start)]
        if "kernel/" in name or "context/" in name:
            # A file of those layers must not be taken for a note that merely has its name.
            matches = [path for path in matches if path.endswith(name)]
        if len(matches) > 1:
            raise OrgosError(f"'{name}' could be {references.either(matches)}. Write its path.")
        if not matches:
            raise OrgosError(unknown("note of the inbox or library", name, self.files))
        return matches[0]
