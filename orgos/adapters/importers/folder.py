"""A source's files. Each is either taken by its reader or accounted for as skipped, and none is written to."""

import os
import re
from collections.abc import Collection, Iterator
from pathlib import Path

from orgos.adapters.importers.bundle import Bundle, File, Skill, identifier
from orgos.core.reports import board
from orgos.files import text
from orgos.files.errors import OrgosError

LIMIT = 50_000
_UNOPENED = (".git", ".orgos", ".venv", "node_modules", "__pycache__")
_PRIVATE = (
    r"(?i)(^|/)(\.env(\.[^/]*)?|[^/]*\.(env|pem|key|p12|pfx)|id_(rsa|ed25519|ecdsa)|\.netrc|\.npmrc"
    r"|\.?(credentials?|secrets?|tokens?|auth|auth-profiles|cookies)(\.(json|ya?ml|toml|txt))?)(/?$)"
)
_LICENCE = r"(?i)(licen[cs]e|copying|notice)([.-][\w.-]*)?"


class Folder:
    """`label` starts each path in the account. With `only`, other entries at the top are not opened."""

    def __init__(
        self, root: Path, bundle: Bundle, label: str = "", only: str = ".*", without: Collection[Path] = ()
    ) -> None:
        self.root, self.bundle, self.label = root.resolve(), bundle, label
        self._without = without
        self._left: dict[str, None] = {}
        if only == ".*" and (self.root / board.PATH).exists():
            raise OrgosError("is an orgos company. Name the folder in it that has the team.", str(root))
        for path in self._walk("", only, (self.root,)):
            self._left[path] = None
            if len(self._left) > LIMIT:
                raise OrgosError(f"holds over {LIMIT:,} files. Name the folder that has the team.", str(root))
        self.files = [path for path in self._left if not path.endswith("/")]

    def matching(self, pattern: str) -> list[str]:
        """The files that have not been taken yet, and match."""
        return [path for path in self._left if not path.endswith("/") and re.fullmatch(pattern, path)]

    def take(self, path: str, kind: str = "file", limit: int = text.MIB) -> str | None:
        """The file's text. None if there is no such file, or if it is skipped, which is then accounted for."""
        if not self.claim(path):
            return None
        try:
            if re.search(_PRIVATE, path):
                raise OrgosError("may hold secrets.")
            if not self._inside(self.root / path):
                raise OrgosError("is a link that leads out of the source. Copy its target in.")
            return text.read(self.root, path, limit)
        except OrgosError as error:
            self.bundle.skip(kind, self.label + path, error.problem.message)
            return None

    def claim(self, path: str) -> bool:
        """Leave the accounting for a file to the caller."""
        found = self._left.pop(path, False) is None
        if found:
            self.bundle.opened.add(self.root / path)
        return found

    def copy(self, path: str, name: str = "", limit: int = text.MIB) -> list[File]:
        content = self.take(path, limit=limit)
        return [] if content is None else [File(self.label + path, name or path, content)]

    def skill(self, path: str) -> list[str]:
        """Add the skill whose SKILL.md this is, with the files beside it, and give its id."""
        folder = path.removesuffix("SKILL.md")
        main = self.copy(path, "SKILL.md")
        if not main:
            return []
        inner = tuple(
            other.removesuffix("SKILL.md") for other in self.matching(f"{re.escape(folder)}.+/SKILL.md")
        )
        beside = (other for other in self.matching(f"{re.escape(folder)}.*") if not other.startswith(inner))
        files = (*main, *(file for other in beside for file in self.copy(other, other.removeprefix(folder))))
        name, source = identifier((self.root / folder).name) or "skill", self.label + folder
        if any(skill.id == name for skill in self.bundle.skills):
            name = identifier(source.replace("skills/", ""))
        self.bundle.skills.append(Skill(self.bundle.key(source), source, name, files))
        return [name]

    def licences(self) -> list[File]:
        found = [file for path in self.matching(_LICENCE) for file in self.copy(path)]
        self.bundle.documents += found
        return found

    def close(self, reason: str) -> None:
        """Account for all that was not taken."""
        for path in self._left:
            why = "may hold secrets." if re.search(_PRIVATE, path) else reason
            self.bundle.skip("folder" if path.endswith("/") else "file", self.label + path, why)
        self._left.clear()

    def _inside(self, path: Path) -> bool:
        return Path(os.path.realpath(path)).is_relative_to(self.root)

    def _walk(self, prefix: str, only: str, above: tuple[Path, ...]) -> Iterator[str]:
        """Files, and with a final slash the folders that are not opened."""
        try:
            entries = sorted((self.root / prefix).iterdir())
        except OSError as error:
            self.bundle.skip("folder", self.label + prefix, f"cannot be read: {error.strerror}.")
            return
        for entry in entries:
            path = prefix + entry.name
            if not os.path.isdir(entry):
                yield path
            elif (
                is_closed(entry)
                or entry in self._without
                or not re.fullmatch(only, entry.name)
                or len(above) > 20
            ):
                yield f"{path}/"
            elif not self._inside(entry) or entry.resolve() in above:
                reason = (
                    "is a link that leads out of the source, or in a circle. Import its target by itself."
                )
                self.bundle.skip("folder", f"{self.label}{path}/", reason)
            else:
                yield from self._walk(f"{path}/", ".*", (*above, entry.resolve()))


def is_closed(folder: Path) -> bool:
    """A company inside a source may be the very one that it is imported into."""
    return folder.name in _UNOPENED or os.path.exists(folder / board.PATH)
