"""A source's files. Each is either taken by its reader or accounted for as skipped, and none is written to."""

import os
import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from orgos.adapters.importers.bundle import Bundle, File, ItemKind, Skill, identifier
from orgos.core.reports import board
from orgos.files import paths, text
from orgos.files.errors import OrgosError

MAX_FILES = 50_000
ANY_NAME = ".*"
SKILL_FILE = "SKILL.md"
_MAX_DEPTH = 20
_NEVER_OPENED = (".git", ".orgos", ".venv", "node_modules", "__pycache__")
_SECRET_FILE = (
    r"(?i)(^|/)(\.env(\.[^/]*)?|[^/]*\.(env|pem|key|p12|pfx)|id_(rsa|ed25519|ecdsa)|\.netrc|\.npmrc"
    r"|\.?(credentials?|secrets?|tokens?|auth|auth-profiles|cookies)(\.(json|ya?ml|toml|txt))?)(/?$)"
)
_MAY_HOLD_SECRETS = "may hold secrets."
_LICENCE_FILE = r"(?i)(licen[cs]e|copying|notice)([.-][\w.-]*)?"


class Folder:
    """One folder of a source, which remembers the files that no reader has taken yet.

    `label` starts each path in the account. Of the folders at the top, those that match the pattern `only` are
    opened. Those in `without` are not, at any depth.
    """

    def __init__(
        self,
        root: Path,
        bundle: Bundle,
        *,
        label: str = "",
        only: str = ANY_NAME,
        without: Collection[Path] = (),
    ) -> None:
        self.root = root.resolve()
        self.bundle = bundle
        self.label = label
        self._without = without
        if only == ANY_NAME and (self.root / board.PATH).exists():
            raise OrgosError("is an orgos company. Name the folder in it that has the team.", str(root))
        # An ordered set of paths. Those of folders that are not opened end in a slash.
        self._untaken: dict[str, None] = {}
        for path in self._walk("", only, ancestors=(self.root,)):
            self._untaken[path] = None
            if len(self._untaken) > MAX_FILES:
                raise OrgosError(
                    f"holds over {MAX_FILES:,} files. Name the folder that has the team.", str(root)
                )
        self.all_files = [path for path in self._untaken if not path.endswith("/")]

    def matching(self, pattern: str) -> list[str]:
        """The files that have not been taken yet, and match."""
        return [path for path in self._untaken if not path.endswith("/") and re.fullmatch(pattern, path)]

    def claim(self, path: str) -> bool:
        """Leave the accounting for a file to the caller. False if there is none, or it is taken already."""
        if path not in self._untaken:
            return False
        del self._untaken[path]
        self.bundle.opened.add(self.root / path)
        return True

    def take_text(self, path: str, kind: ItemKind = "file", limit: int = text.MIB) -> str | None:
        """None if there is no such file, or if it is skipped, which is then accounted for."""
        if not self.claim(path):
            return None
        try:
            if re.search(_SECRET_FILE, path):
                raise OrgosError(_MAY_HOLD_SECRETS)
            if not self._is_inside(self.root / path):
                raise OrgosError("is a link that leads out of the source. Copy its target in.")
            return text.read(self.root, path, limit)
        except OrgosError as error:
            self.bundle.skip(kind, self.label + path, error.problem.message)
            return None

    def take_files(self, wanted: Iterable[str], below: str = "", limit: int = text.MIB) -> list[File]:
        """Those that can be taken, each named by its path less the folder `below`."""
        return [
            File(source=self.label + path, name=path.removeprefix(below), text=content)
            for path in wanted
            if (content := self.take_text(path, limit=limit)) is not None
        ]

    def take_skill(self, path: str) -> str | None:
        """Add the skill whose SKILL.md this is, with the files beside it, and return its id."""
        content = self.take_text(path)
        if content is None:
            return None
        main = File(source=self.label + path, name=SKILL_FILE, text=content)
        folder = path.removesuffix(SKILL_FILE)
        # A skill inside this one keeps its own files.
        inner_mains = self.matching(rf"{re.escape(folder)}.+/SKILL.md")
        inner_skills = tuple(inner.removesuffix(SKILL_FILE) for inner in inner_mains)
        below = self.matching(f"{re.escape(folder)}.*")
        beside = [other for other in below if not other.startswith(inner_skills)]
        files = (main, *self.take_files(beside, below=folder))
        source = self.label + folder
        name = identifier((self.root / folder).name) or "skill"
        if any(skill.id == name for skill in self.bundle.skills):
            name = identifier(source.replace("skills/", ""))  # its path tells it from the other
        self.bundle.skills.append(Skill(key=self.bundle.key(source), source=source, id=name, files=files))
        return name

    def take_skills(self, pattern: str) -> list[str]:
        """Add every skill whose SKILL.md matches, and return their ids."""
        return [name for path in self.matching(pattern) if (name := self.take_skill(path)) is not None]

    def take_documents(self, wanted: Iterable[str]) -> list[File]:
        documents = self.take_files(wanted)
        self.bundle.documents += documents
        return documents

    def take_licences(self) -> list[File]:
        return self.take_documents(self.matching(_LICENCE_FILE))

    def skip_the_rest(self, reason: str) -> None:
        """Account for all that was not taken."""
        for path in self._untaken:
            kind: ItemKind = "folder" if path.endswith("/") else "file"
            its_reason = _MAY_HOLD_SECRETS if re.search(_SECRET_FILE, path) else reason
            self.bundle.skip(kind, self.label + path, its_reason)
        self._untaken.clear()

    def _is_inside(self, path: Path) -> bool:
        # Unlike Path.resolve, realpath does not raise at a link that leads to itself.
        return Path(os.path.realpath(path)).is_relative_to(self.root)

    def _walk(self, prefix: str, only: str, ancestors: tuple[Path, ...]) -> Iterator[str]:
        try:
            entries = sorted((self.root / prefix).iterdir())
        except OSError as error:
            self.bundle.skip("folder", self.label + prefix, f"cannot be read: {error.strerror}.")
            return
        for entry in entries:
            path = prefix + entry.name
            if not paths.is_folder(entry):
                yield path
            elif len(ancestors) > _MAX_DEPTH or not self._is_to_be_opened(entry, only):
                yield f"{path}/"
            elif not self._is_inside(entry) or entry.resolve() in ancestors:
                reason = (
                    "is a link that leads out of the source, or in a circle. Import its target by itself."
                )
                self.bundle.skip("folder", f"{self.label}{path}/", reason)
            else:
                yield from self._walk(f"{path}/", ANY_NAME, (*ancestors, entry.resolve()))

    def _is_to_be_opened(self, folder: Path, only: str) -> bool:
        if is_never_opened(folder) or folder in self._without:
            return False
        return bool(re.fullmatch(only, folder.name))


def is_never_opened(folder: Path) -> bool:
    """A company inside a source may be the very one that it is imported into."""
    return folder.name in _NEVER_OPENED or paths.exists(folder / board.PATH)
