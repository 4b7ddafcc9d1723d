"""Every file that search covers, and each as a document. It is used outside the company's lock."""

import os
import re
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Annotated, NamedTuple

from orgos.core.state.clone import OWN
from orgos.core.state.snapshot import Snapshot
from orgos.features.knowledge import kernel, notes
from orgos.features.knowledge.search.index import Document
from orgos.files import documents, text, times
from orgos.files.errors import OrgosError, Problem
from orgos.files.records import Also, Source

EXPORTS = f"{OWN}/exports"
NOTES = ("inbox", "kernel", "library")
FOLDERS = {
    **{layer: f"company/{layer}" for layer in ("context", *NOTES, "memory", "deliverables", "decisions")},
    **{layer: f"{EXPORTS}/{layer}" for layer in ("runs", "conversations")},
}
VAULT = "vault:"


class Loose(NamedTuple):
    """What search can use of a header that nobody was asked to write."""

    title: str = ""
    date: Annotated[str, Also("created", "asked")] = ""
    author: Annotated[tuple[str, ...], Also("from", "by", "asker")] = ()
    tags: tuple[str, ...] = ()
    valid_until: str = ""
    why: str = ""


class Catalog:
    def __init__(self, snap: Snapshot) -> None:
        self.root, self.zone, self.now, self.team = snap.root, snap.zone, snap.now, snap.team
        self.vaults = snap.vaults
        self.seals = kernel.seals(snap)
        self.problems = list(snap.settings_file.problems if not snap.configured else ())
        self._docs = snap.docs  # only to read text, which needs no cache
        self._folders = FOLDERS | {
            VAULT + name: os.path.relpath(folder, self.root) for name, folder in self.vaults.items()
        }
        self._settled = time.time() - 2

    def stamps(self) -> dict[str, int]:
        """Each path with a key that changes when the file does, or 0 while it is too fresh to tell."""
        keys: dict[str, int] = {}
        for layer, folder in self._folders.items():
            if layer != "kernel" or self.seals is None:
                self._walk(folder, layer.startswith(VAULT), keys)
        for path, digest in (self.seals or {}).items():
            if not path.lower().endswith(text.MARKDOWN):
                continue
            keys[path] = 0
            with suppress(OrgosError):
                kernel.approved(self.root, path, digest)
                keys[path] = hash(int(digest, 16))
        return keys

    def load(self, path: str) -> Document | str:
        """The document, or why there is none."""
        within = (layer for layer, top in self._folders.items() if path.startswith(f"{top}/") or top == ".")
        layer = next(within)
        try:
            content = self.text(path)
            return self._note(path, layer, content) if layer in NOTES else self._loose(path, layer, content)
        except OrgosError as error:
            return error.problem.message

    def text(self, path: str) -> str:
        if self.seals and path in self.seals:
            return kernel.approved(self.root, path, self.seals[path])
        # Linked folders are not walked, so only a file's own link can lead outside.
        if not os.path.islink(f"{self.root}/{path}"):
            return text.read(self.root, path, notes.LIMIT)
        if Path(os.path.realpath(self.root / path)).is_relative_to(self.root / notes.KERNEL):
            raise OrgosError("is a link into the kernel, which is searched only as sealed. Remove it.", path)
        return self._docs.text(path)

    def _walk(self, folder: str, vault: bool, keys: dict[str, int]) -> None:
        place = os.path.normpath(self.root / folder)
        if vault and (place + "/").startswith(f"{self.root}/company/"):
            return  # a vault around the company must not bring back what its layers leave out
        try:
            # Through a descriptor, each file's stat is spared the walk down from the top of the disk.
            descriptor = os.open(place, os.O_RDONLY | os.O_DIRECTORY)
        except OSError as error:
            if vault or not isinstance(error, FileNotFoundError):
                self._skip(folder, error.strerror)
            return
        try:
            self._enter(os.scandir(descriptor), "" if folder == "." else f"{folder}/", vault, keys)
        finally:
            os.close(descriptor)

    def _enter(
        self, entries: Iterable[os.DirEntry[str]], prefix: str, vault: bool, keys: dict[str, int]
    ) -> None:
        for entry in entries:
            name = entry.name
            if name[0] in ".#~":
                continue
            if not name.isascii() and (plain := name.encode(errors="replace").decode()) != name:
                self._skip(prefix + plain, "its name is not UTF-8")
            elif entry.is_dir(follow_symlinks=False):
                if name != "node_modules":
                    self._walk(prefix + name, vault, keys)
            elif (lower := name.lower()).endswith(text.MARKDOWN) and (vault or lower != "readme.md"):
                try:
                    status = entry.stat()
                    stamp = hash((status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino))
                    keys[prefix + name] = stamp if status.st_ctime < self._settled else 0
                except OSError as error:
                    self._skip(prefix + name, error.strerror)

    def _skip(self, path: str, reason: str | None) -> None:
        self.problems.append(Problem(path, None, "warning", f"cannot be read: {reason}."))

    def _note(self, path: str, layer: str, content: str) -> Document | str:
        body: list[str] = []

        def read(source: Source) -> notes.Note:
            note = notes.read_note(source)
            body.append(source.body)
            return note

        note = documents.parse(content, path, read).need()
        header = note.header
        if note.missing or not header.date:
            return f"its header has no {', '.join(note.missing)}."
        date = times.show(header.date.start(self.zone), self.zone, "%Y-%m-%d")
        document = Document(
            path, note.title, date, _with_why(body[0], header.why), layer, header.author, header.tags
        )
        return document._replace(
            expires=note.expires(self.zone),
            supersedes=header.supersedes,
            superseded=bool(header.superseded_by),
        )

    def _loose(self, path: str, layer: str, content: str) -> Document:
        read = documents.parse(content, path, lambda source: (source.header(Loose), source.body))
        header, body = read.record or (Loose(), content)
        written, expires = self._written(path, header.date), None
        with suppress(ValueError):
            until = times.parse_deadline(header.valid_until) if header.valid_until else None
            expires = until and until.end(self.zone, written)
        author = path.split("/")[2] if layer == "memory" else "".join(header.author[:1])
        title, date = notes.title(header.title, body, path), times.show(written, self.zone, "%Y-%m-%d")
        return Document(
            path, title, date, _with_why(body, header.why), layer, author, notes.tags(header.tags), expires
        )

    def _written(self, path: str, given: str) -> float:
        """The header's date, else one in the file's name, else the file's own."""
        for date in filter(None, (given, *re.findall(r"\d{4}-\d\d-\d\d", notes.stem(path)))):
            with suppress(ValueError):
                return times.parse_time(date).start(self.zone)
        with suppress(OSError):
            return os.stat(self.root / path).st_mtime
        return self.now


def _with_why(body: str, why: str) -> str:
    return f"{body}\n\nWhy: {why}" if why else body
