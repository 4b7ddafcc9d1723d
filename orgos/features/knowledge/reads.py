"""What a boot may be given of the knowledge base."""

import os
import re
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path

from orgos.core.boot.feature import Reads
from orgos.core.state.snapshot import Snapshot
from orgos.features.knowledge import kernel, notes
from orgos.features.knowledge.folders import INBOX, KERNEL, LIBRARY
from orgos.features.knowledge.shelf import Shelf
from orgos.files import documents
from orgos.files.errors import OrgosError

# A header with none of these words can neither expire nor be superseded.
_CAN_GO_STALE = r"(?i)valid.?until|expires|market|superseded"


def choose(snap: Snapshot, patterns: tuple[str, ...], files: Reads) -> Reads:
    """A role's `reads` without stale notes, and with the kernel as it was sealed, even where a file is gone."""
    sealed = snap.memo(_kernel_texts)
    # The core matched `reads` against the disk, so it has missed sealed files that were deleted.
    deleted = [path for path in sealed if path not in files and _is_named(path, patterns)]
    links = _Links(snap.root)
    chosen: Reads = {}
    for path, content in (files | dict.fromkeys(deleted)).items():
        # A link must not be a way round the seal, or round a note's expiry.
        real_path = path if path.startswith(f"{KERNEL}/") else links.follow(path)
        if real_path in sealed:
            chosen[path] = sealed[real_path]
        elif not real_path.startswith(f"{KERNEL}/") and not _is_stale_note(snap, real_path):
            chosen[path] = content
    return chosen


class _Links:
    """Follows symbolic links. `reads` may name thousands of files, so each folder is resolved only once."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._is_linked: dict[str, bool] = {}

    def follow(self, path: str) -> str:
        folder = path.rpartition("/")[0]
        if folder not in self._is_linked:
            self._is_linked[folder] = os.path.realpath(self._root / folder) != str(self._root / folder)
        if self._is_linked[folder] or os.path.islink(f"{self._root}/{path}"):  # noqa: PTH114 (a hot loop)
            return os.path.relpath(os.path.realpath(self._root / path), self._root)
        return path


def _is_stale_note(snap: Snapshot, path: str) -> bool:
    if not path.startswith((f"{INBOX}/", f"{LIBRARY}/")):
        return False
    shelf = snap.memo(Shelf)
    if note := shelf.notes.get(path):
        return bool(shelf.why_stale(path, note))
    # A header that cannot be read may be hiding an expiry. `check` and the brief name the file.
    return path in shelf.files


def _kernel_texts(snap: Snapshot) -> dict[str, str]:
    """The kernel texts that hold now. Until its first seal, a kernel is served as it stands."""
    seals = kernel.seals(snap)
    paths = kernel.present_paths(snap) if seals is None else list(seals)
    texts = {}
    for path in paths:
        with suppress(OrgosError):  # `check` names it
            content = kernel.approved_text(snap.root, path, seals[path]) if seals else snap.docs.text(path)
            if not _is_stale_kernel_text(snap, path, content):
                texts[path] = content
    return texts


def _is_stale_kernel_text(snap: Snapshot, path: str, content: str) -> bool:
    # Parsing would import YAML, which a warm boot does without. Few kernel notes can go stale at all,
    # so look for the words first.
    opening = "".join(content.split("\n---", maxsplit=2)[:2])
    if not re.search(_CAN_GO_STALE, opening):
        return False
    note = documents.parse(content, path, notes.read_note).record
    if note is None:
        return False
    return bool(note.header.superseded_by) or note.has_expired(snap.zone, snap.now)


def _is_named(path: str, patterns: tuple[str, ...]) -> bool:
    return any(_matches(pattern.split("/"), path.split("/")) for pattern in patterns)


def _matches(pattern: list[str], path: list[str]) -> bool:
    """Whether a glob would find the path, if its file were there. A folder stands for all that is in it."""
    if not pattern or not path:
        return not pattern
    if pattern[0] == "**":
        return _matches(pattern[1:], path) or _matches(pattern, path[1:])
    if len(pattern) == 1 and len(path) > 1:
        return pattern[0] == path[0]
    return fnmatchcase(path[0], pattern[0]) and _matches(pattern[1:], path[1:])
