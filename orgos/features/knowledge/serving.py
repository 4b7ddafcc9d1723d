"""What a boot may be given of the knowledge base, and what `check` says of it."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cache

from orgos.core.state import settings
from orgos.core.state.snapshot import Snapshot
from orgos.features.knowledge import kernel, notes
from orgos.features.knowledge.notes import INBOX, KERNEL, LIBRARY
from orgos.features.knowledge.settings import Settings
from orgos.features.knowledge.shelf import Shelf, notes_in
from orgos.files import documents
from orgos.files.errors import OrgosError, Problem


def choose(snap: Snapshot, patterns: tuple[str, ...], files: dict[str, str | None]) -> dict[str, str | None]:
    """A role's `reads` without stale notes, and with the kernel as it was sealed, even where a file is gone."""
    sealed = snap.memo(_kernel)
    gone = [
        path for path in sealed if any(_matches(pattern.split("/"), path.split("/")) for pattern in patterns)
    ]
    is_linked = cache(lambda folder: os.path.realpath(snap.root / folder) != str(snap.root / folder))
    chosen: dict[str, str | None] = {}
    for path, content in (files | dict.fromkeys(path for path in gone if path not in files)).items():
        real = path
        folder = os.path.dirname(path)
        if not path.startswith(f"{KERNEL}/") and (is_linked(folder) or os.path.islink(f"{snap.root}/{path}")):
            real = os.path.relpath(os.path.realpath(snap.root / path), snap.root)
        if real.startswith(f"{KERNEL}/"):
            if real in sealed:
                chosen[path] = sealed[real]
        elif not (real.startswith((f"{INBOX}/", f"{LIBRARY}/")) and _is_stale(snap, real)):
            chosen[path] = content
    return chosen


def problems(snap: Snapshot) -> Iterator[Problem]:
    shelf, axioms = snap.memo(Shelf), notes_in(snap.docs, KERNEL)
    for file in (*shelf.files.values(), *axioms.values()):
        yield from file.problems
    if any(file.record and file.record.succession_line for file in (shelf.files | axioms).values()):
        from orgos.features.knowledge import catalog, succession  # a boot has no need of them

        yield from succession.problems(shelf, axioms, catalog.Catalog(snap))
    for path, digest in (kernel.seals(snap) or {}).items():
        try:
            kernel.approved(snap.root, path, digest)
        except OrgosError as error:
            yield error.problem
    found = snap.config(Settings)
    yield from found.problems
    for name, folder in found.record.conversations.items() if found.record else ():
        if not (snap.root / os.path.expanduser(folder)).is_dir():
            message = f"conversations: the folder of '{name}' is not here. Mend or remove it."
            yield Problem(settings.PATH, found.need().lines.get("conversations"), "warning", message)


def _is_stale(snap: Snapshot, path: str) -> bool:
    shelf = snap.memo(Shelf)
    note = shelf.notes.get(path)
    # A header that cannot be read may be hiding an expiry. `check` and the brief name the file.
    return bool(shelf.stale(path, note)) if note else path in shelf.files


def _kernel(snap: Snapshot) -> dict[str, str]:
    """The kernel texts that hold now. Until its first seal, a kernel is served as it stands."""
    seals, texts = kernel.seals(snap), {}
    for path in (
        [path for path, _ in documents.listing(snap.root, KERNEL, deep=True)] if seals is None else seals
    ):
        with suppress(OrgosError):  # `problems` names it
            content = snap.docs.text(path) if seals is None else kernel.approved(snap.root, path, seals[path])
            # Parsing needs YAML, which a warm boot does without: few kernel notes can go stale at all.
            dated = re.search(
                r"(?i)valid.?until|expires|market|superseded", "".join(content.split("\n---", 2)[:2])
            )
            note = dated and documents.parse(content, path, notes.read_note).record
            if not (note and (note.header.superseded_by or note.expired(snap.zone, snap.now))):
                texts[path] = content
    return texts


def _matches(pattern: list[str], path: list[str]) -> bool:
    """As a glob would if the file were there. A folder stands for all that is in it."""
    if not pattern or not path:
        return not pattern
    if pattern[0] == "**":
        return _matches(pattern[1:], path) or _matches(pattern, path[1:])
    if len(pattern) == 1 and len(path) > 1:
        return pattern[0] == path[0]
    return fnmatchcase(path[0], pattern[0]) and _matches(pattern[1:], path[1:])
