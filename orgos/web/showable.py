"""Which files the dashboard may show: the company's that are not hidden, and a vault's notes and attachments."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from orgos.features.knowledge.references import Names
from orgos.files import folders, text

# No SVG, which can carry a script.
_IMAGE_TYPES = {
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".webp": "image/webp",
}
_MEDIA_TYPES = {**_IMAGE_TYPES, ".pdf": "application/pdf"}
# A vault may be a whole home folder, of which orgos was given only the notes.
_ENDINGS_IN_A_VAULT = (*text.MARKDOWN, *_MEDIA_TYPES)
_FOLDERS_OF_NOTES = ("company", "protocols", "roles")


class Showable:
    def __init__(self, root: Path, vaults: Iterable[Path] = ()) -> None:
        self.root = root
        self.vaults = [Path(os.path.realpath(vault)) for vault in vaults]

    def true_path(self, path: str) -> str | None:
        """From the root, with links followed. None outside, and for what is hidden as `.git/` and `.env` are."""
        with suppress(OSError, ValueError):
            file = Path(os.path.realpath(self.root / path))
            if file.is_file() and self._is_allowed(file):
                return os.path.relpath(file, self.root)
        return None

    def linked(self, target: str, written_in: str) -> str | None:
        """The file that a Markdown link means. People write paths from the note, the root and the vault alike."""
        starts = (Path(written_in).parent, self.root, *self.vaults)
        candidates = [f"{start}/{target}" for start in starts]
        candidates.append(os.path.expanduser(target))  # noqa: PTH111 - Path raises for an unknown user
        return next(filter(None, map(self.true_path, candidates)), None)

    def named(self, name: str, written_in: str) -> list[str]:
        """The files that a [[wiki link]] may mean. Of several, one beside the note wins."""
        matches = self._names.find(name)
        beside = [path for path in matches if Path(path).parent == Path(written_in).parent]
        return sorted(filter(self.true_path, beside or matches))

    @cached_property
    def _names(self) -> Names:
        """It walks every vault, so it is made only for a page that has a wiki link."""
        return Names(dict.fromkeys(self._paths()))

    def _is_allowed(self, file: Path) -> bool:
        if file.is_relative_to(self.root):
            return _is_visible(file, self.root)
        is_in_a_vault = any(file.is_relative_to(vault) and _is_visible(file, vault) for vault in self.vaults)
        return is_in_a_vault and file.suffix.lower() in _ENDINGS_IN_A_VAULT

    def _paths(self) -> Iterator[str]:
        for top in (*(self.root / name for name in _FOLDERS_OF_NOTES), *self.vaults):
            for folder, below, names in os.walk(top):
                below[:] = [name for name in below if folders.is_users(name) and name != "node_modules"]
                from_root = os.path.relpath(folder, self.root)
                prefix = "" if from_root == os.curdir else f"{from_root}/"
                yield from (prefix + name for name in names if folders.is_users(name))


def is_image(path: str) -> bool:
    return Path(path).suffix.lower() in _IMAGE_TYPES


def media_type(path: str) -> str | None:
    """Of a file that a browser shows by itself."""
    return _MEDIA_TYPES.get(Path(path).suffix.lower())


def _is_visible(file: Path, top: Path) -> bool:
    return not any(part.startswith(".") for part in file.relative_to(top).parts)
