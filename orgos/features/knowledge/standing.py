"""Whether a file counts as it reads: it may be stale, superseded, or not as it was sealed."""

from typing import Literal, NamedTuple

from orgos.core.state.snapshot import Snapshot
from orgos.features.knowledge import kernel, notes
from orgos.features.knowledge.catalog import Catalog
from orgos.features.knowledge.folders import INBOX, KERNEL, LIBRARY
from orgos.features.knowledge.shelf import Shelf
from orgos.files import text
from orgos.files.errors import OrgosError

_LEFT_OUT = "No role is given it at boot, and search leaves it out."
_UNSEALED: dict[kernel.ChangeKind, str] = {
    "edited": "Its file has edits that are not sealed. Roles are given the sealed text, which is shown here.",
    "deleted": "Its file is deleted, and that is not sealed. Roles are still given the text that is shown here.",
    "new": "It has never been sealed, so no role is given any of it.",
}


class Caveat(NamedTuple):
    label: Literal["expired", "superseded", "not sealed", "not served"]
    words: str  # what is the matter, and what roles get
    successor: str = ""  # a path, or a name as a header has it
    change: kernel.Change | None = None


def caveats(snap: Snapshot, path: str) -> list[Caveat]:
    """Empty for a file that roles are given as it stands."""
    if path.startswith((f"{INBOX}/", f"{LIBRARY}/")):
        return _of_note(snap, path)
    if path.startswith(f"{KERNEL}/"):
        return _of_seal(snap, path) + _of_header(snap, path, effect=_LEFT_OUT)
    return _of_header(
        snap, path, effect="Search leaves it out, but a role whose boot names it still gets it."
    )


def _of_note(snap: Snapshot, path: str) -> list[Caveat]:
    shelf = snap.memo(Shelf)
    note = shelf.notes.get(path)
    if note is None:
        if path not in shelf.files:
            return []  # an attachment
        return [Caveat("not served", f"{shelf.files[path].error} {_LEFT_OUT}")]
    if successor := shelf.successor(path, note):
        return [Caveat("superseded", f"A later note replaces it. {_LEFT_OUT}", successor=successor)]
    if why := shelf.why_stale(path, note):
        return [Caveat("expired", f"It {why}. {_LEFT_OUT}")]
    return []


def _of_seal(snap: Snapshot, path: str) -> list[Caveat]:
    seals = kernel.seals(snap)
    if seals is None:
        return [
            Caveat("not sealed", "The kernel has never been sealed, so roles are given any edit at once.")
        ]
    change = snap.memo(_changes_by_path).get(path)
    if change is None:
        return []
    if path in seals:
        try:
            kernel.approved_text(snap.root, path, seals[path])
        except OrgosError as error:
            return [Caveat("not served", str(error))]
    return [Caveat("not sealed", _UNSEALED[change.kind], change=change)]


def _changes_by_path(snap: Snapshot) -> dict[str, kernel.Change]:
    return {change.path: change for change in kernel.changes(snap)}


def _of_header(snap: Snapshot, path: str, *, effect: str) -> list[Caveat]:
    catalog = snap.memo(Catalog)
    if not (path.lower().endswith(text.MARKDOWN) and catalog.covers(path)):
        return []
    document = catalog.load(path)
    if isinstance(document, str):
        return []
    if document.superseded:
        return [Caveat("superseded", f"Its header names a note that replaces it. {effect}")]
    if document.expires is not None and document.expires <= snap.now:
        # A date ends at the next midnight, so the second before it is on the day that was written.
        last_day = notes.day(document.expires - 1, snap.zone)
        return [Caveat("expired", f"It expired after {last_day}. {effect}")]
    return []
