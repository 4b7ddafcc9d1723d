"""A proposed file, tried on every reader that it will meet, without being written."""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

from orgos.core.reports import check
from orgos.core.schedule import jobs
from orgos.core.signals import signal_files
from orgos.core.state import roles, settings
from orgos.core.state.snapshot import Snapshot
from orgos.features.decisions.extension import DecisionFeature
from orgos.files import documents, text
from orgos.files.documents import Document, Documents
from orgos.files.errors import OrgosError, Problem
from orgos.files.records import Source

R = TypeVar("R")


def validate_proposal(snap: Snapshot, path: str, content: str) -> None:
    """Raises OrgosError if the file would not work, since approving it would suspend all that depends on it."""
    if path.startswith("protocols/") and path.endswith(".yml"):
        raise OrgosError("would not be read. End its name in .yaml.", path)
    as_proposed = Snapshot(snap.clone, snap.cache)
    as_proposed.docs = _ProposedDocuments(snap, path, content)
    problems = [
        *snap.features.gather(DecisionFeature, lambda feature: feature.check_proposal(path, content)),
        *_problems(as_proposed),
    ]
    if path.endswith(".yaml"):
        problems += as_proposed.docs.file(path, _NoKeys).problems
    # Line numbers are left out, since an edit moves an old fault to another line.
    existing = {(problem.path, problem.message) for problem in _problems(snap)}
    for problem in problems:
        is_new = (problem.path, problem.message) not in existing
        if problem.severity == "error" and _is_fault_of_proposal(problem, path, is_new=is_new):
            raise OrgosError(f"the proposed text would not work. {problem}")


def _is_fault_of_proposal(problem: Problem, path: str, *, is_new: bool) -> bool:
    """A proposed protocol may have no error, and another proposed file no new one. Neither may break a protocol."""
    in_protocol = problem.path.startswith("protocols/")
    if problem.path == path:
        return in_protocol or is_new
    return in_protocol and is_new


def _problems(snap: Snapshot) -> list[Problem]:
    core = [
        *snap.config(settings.Settings).problems,
        *signal_files.types(snap).problems,
        *snap.team.problems(),
    ]
    return [*core, *jobs.problems(snap), *check.feature_problems(snap)]


class _ProposedDocuments(Documents):
    """The company's files with one replaced, which is never cached."""

    def __init__(self, snap: Snapshot, path: str, content: str) -> None:
        super().__init__(snap.root, snap.cache, lambda: list(snap.vaults.values()))
        self._path = path
        self._content = content

    def file(self, path: str, record: type[R], read: Callable[[Source], R] | None = None) -> Document[R]:
        if path != self._path:
            return super().file(path, record, read)
        return documents.parse(self._content, path, read or (lambda source: source.yaml(record)))

    def folder(
        self,
        folder: str,
        record: type[R],
        read: Callable[[Source], R] | None = None,
        *,
        deep: bool = True,
        skip: str = "",
        limit: int = text.MIB,
    ) -> dict[str, Document[R]]:
        stored = super().folder(folder, record, read, deep=deep, skip=skip, limit=limit)
        if folder != roles.FOLDER or not self._path.startswith(f"{folder}/"):
            return stored
        proposed = self.file(self._path, record, read or (lambda source: source.header(record)))
        return stored | {self._path: proposed}


class _NoKeys(NamedTuple):
    """Reading a file as this checks only that it is YAML."""
