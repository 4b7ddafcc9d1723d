"""Lists the files that search covers, and reads each into a document for the index. It needs no lock."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Annotated, NamedTuple

from orgos.core.state.clone import OWN
from orgos.core.state.snapshot import Snapshot
from orgos.features.knowledge import kernel, notes, properties, references
from orgos.features.knowledge.folders import INBOX, KERNEL, LIBRARY, MEMORY
from orgos.features.knowledge.search.index import UNKNOWN_STAMP, Document
from orgos.features.knowledge.walk import Walk
from orgos.files import documents, folders, text, times
from orgos.files.errors import OrgosError
from orgos.files.records import Also, Source, spellings

EXPORTS = f"{OWN}/exports"  # not in git: what was said to an agent does not belong there
RUNS = f"{EXPORTS}/runs"  # gains tens of thousands of files a year, so it is seldom walked
# Each layer's folder, by the name that `kb search --layer` takes.
FOLDERS = {
    "context": "company/context",
    "inbox": INBOX,
    "kernel": KERNEL,
    "library": LIBRARY,
    "memory": MEMORY,
    "deliverables": "company/deliverables",
    "decisions": "company/decisions",
    "meetings": "company/meetings",
    "runs": RUNS,
    "conversations": f"{EXPORTS}/conversations",
}
NOTE_LAYERS = ("inbox", "kernel", "library")  # whose files must have a note's header
_HAND_WRITTEN_LAYERS = ("context", "memory")  # as a vault is; in the rest, orgos wrote the headers
VAULT_PREFIX = "vault:"  # before a vault's name, it makes that vault's layer


class LooseHeader(NamedTuple):
    """What search can use of a header that nobody was asked to write."""

    title: str = ""
    date: Annotated[str, Also("created", "asked")] = ""
    author: Annotated[tuple[str, ...], Also("from", "by", "asker")] = ()
    tags: tuple[str, ...] = ()
    valid_until: str = ""
    why: str = ""


# An author is not among them: in a vault that is as often a book's as the note's.
_SEARCHED_OTHERWISE = ("title", "date", "created", "tags", "validuntil", "why")


class Catalog:
    """It copies what it needs from the snapshot, so that it outlasts the lock."""

    def __init__(self, snap: Snapshot) -> None:
        self.root = snap.root
        self.zone = snap.zone
        self.now = snap.now
        self.team = snap.team
        self.vaults = snap.vaults
        self.problems = [] if snap.configured else list(snap.settings_file.problems)
        self._seals = kernel.seals(snap)
        self._docs = snap.docs  # only to read text, which needs no cache
        self._folders = FOLDERS | {
            VAULT_PREFIX + name: os.path.relpath(folder, self.root) for name, folder in self.vaults.items()
        }

    def stamps(self) -> dict[str, int]:
        """Each path but the runs', with a number that changes when its text does.

        What cannot be read joins `problems`.
        """
        walk = Walk(self.root)
        for layer, folder in self._folders.items():
            # Once sealed, the kernel is what the journal says, not what its folder holds.
            is_sealed = layer == "kernel" and self._seals is not None
            if layer != "runs" and not is_sealed:
                walk.add_folder(folder, is_vault=layer.startswith(VAULT_PREFIX))
        walk.account_for_links()
        self.problems += walk.problems
        for path, digest in (self._seals or {}).items():
            if path.lower().endswith(text.MARKDOWN):
                walk.stamps[path] = self._sealed_stamp(path, digest)
        return walk.stamps

    def run_stamps(self) -> dict[str, int]:
        """As `stamps`, for the runs."""
        walk = Walk(self.root)
        walk.add_folder(RUNS, is_vault=False)
        self.problems += walk.problems
        return walk.stamps

    def has(self, path: str) -> bool:
        """Whether `stamps` or `run_stamps` lists the path."""
        folder, _, name = path.rpartition("/")
        if folder == RUNS:
            is_listed = folders.is_users(name) and name.endswith(".md")
            return is_listed and os.path.isfile(self.root / path)  # noqa: PTH113 (it raises for no name)
        return path in self.stamps() or (path.startswith(f"{RUNS}/") and path in self.run_stamps())

    def covers(self, path: str) -> bool:
        """Whether the path lies in a layer or a vault."""
        return any(path.startswith(f"{folder}/") or folder == "." for folder in self._folders.values())

    def load(self, path: str) -> Document | str:
        """The document, or why there is none."""
        layer = self._layer_of(path)
        try:
            content = self.text(path)
            if layer in NOTE_LAYERS:
                return self._note_document(path, layer, content)
            return self._loose_document(path, layer, content)
        except OrgosError as error:
            return error.problem.message

    def text(self, path: str) -> str:
        if self._seals and path in self._seals:
            return kernel.approved_text(self.root, path, self._seals[path])
        # Linked folders are not walked, so only a file's own link can lead outside.
        if not os.path.islink(f"{self.root}/{path}"):  # noqa: PTH114 (a first index reads every file)
            return text.read(self.root, path, notes.SIZE_LIMIT)
        if Path(os.path.realpath(self.root / path)).is_relative_to(self.root / KERNEL):
            raise OrgosError("is a link into the kernel, which is searched only as sealed. Remove it.", path)
        return self._docs.text(path)

    def _layer_of(self, path: str) -> str:
        # The layers come before the vaults, so a vault around the company gets only what no layer has.
        return next(
            layer for layer, folder in self._folders.items() if path.startswith(f"{folder}/") or folder == "."
        )

    def _sealed_stamp(self, path: str, digest: str) -> int:
        try:
            kernel.approved_text(self.root, path, digest)
        except OrgosError:
            return UNKNOWN_STAMP  # so each search loads it again, and says why it is left out
        # A stamp must fit SQLite's 64 bits. Unlike a string's, a number's hash is the same in every process.
        return hash(int(digest, base=16))

    def _note_document(self, path: str, layer: str, content: str) -> Document | str:
        note, body = documents.parse(content, path, _note_and_body).need()
        header = note.header
        if note.missing or not header.date:
            return f"its header has no {', '.join(note.missing)}."
        others = properties.read(content, path, spellings(notes.Header))
        return Document(
            path=path,
            title=note.title,
            date=notes.day(header.date.start(self.zone), self.zone),
            text=notes.with_reason(body, header.why),
            layer=layer,
            author=header.author,
            tags=header.tags,
            expires=note.expires(self.zone),
            supersedes=header.supersedes,
            superseded=bool(header.superseded_by),
            # Not in its text, by which a new note is judged to be the same as this one.
            keywords=(*others.names, others.lines),
        )

    def _loose_document(self, path: str, layer: str, content: str) -> Document:
        """A header that cannot be read is searched as part of the text."""
        parsed = documents.parse(content, path, _loose_header_and_body).record
        header, body = parsed or (LooseHeader(), content)
        written = self._written_at(path, header.date)
        author = header.author[0] if header.author else ""
        if layer == "memory":
            # Memory files are written with no header. The folder says whose they are.
            author = path.removeprefix(f"{MEMORY}/").partition("/")[0]
        others = properties.read(content, path, _SEARCHED_OTHERWISE)
        searched = notes.with_reason(body, header.why)
        if parsed and (layer.startswith(VAULT_PREFIX) or layer in _HAND_WRITTEN_LAYERS):
            searched = f"{searched}\n\n{others.lines}".strip()
        return Document(
            path=path,
            title=notes.choose_title(header.title, body, path),
            date=notes.day(written, self.zone),
            text=searched,
            layer=layer,
            author=author,
            tags=notes.split_tags(header.tags),
            expires=self._expiry(header.valid_until, written),
            keywords=others.names,
        )

    def _written_at(self, path: str, in_header: str) -> float:
        """The header's date, else one in the file's name, else the time at which the file last changed."""
        in_name = re.findall(r"\d{4}-\d\d-\d\d", references.stem(path))
        for date in filter(None, (in_header, *in_name)):
            with suppress(ValueError):
                return times.parse_time(date).start(self.zone)
        with suppress(OSError):
            return (self.root / path).stat().st_mtime
        return self.now

    def _expiry(self, valid_until: str, written: float) -> float | None:
        if valid_until:
            with suppress(ValueError):
                return times.parse_deadline(valid_until).end(self.zone, written)
        return None


def _note_and_body(source: Source) -> tuple[notes.Note, str]:
    note = notes.read_note(source)
    return note, source.body


def _loose_header_and_body(source: Source) -> tuple[LooseHeader, str]:
    header = source.header(LooseHeader)
    return header, source.body
