"""A proposed file, tried on every reader that it will meet, without being written."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from orgos.core.reports import check
from orgos.core.schedule import jobs
from orgos.core.signals import signal_files
from orgos.core.state import roles, settings
from orgos.core.state.snapshot import Snapshot
from orgos.features.decisions.extension import DecisionFeature
from orgos.files import documents
from orgos.files.documents import Document, Documents
from orgos.files.errors import OrgosError, Problem
from orgos.files.records import Source

R = TypeVar("R")


def validate(snap: Snapshot, path: str, content: str) -> None:
    """Approving a file that cannot be read would suspend all that depends on it."""
    if path.startswith("protocols/") and path.endswith(".yml"):
        raise OrgosError("would not be read. End its name in .yaml.", path)
    trial = Snapshot(snap.clone, snap.cache)
    trial.docs = _Proposed(snap, path, content)
    found = [
        *snap.features.gather(DecisionFeature, lambda feature: feature.check_proposal(path, content)),
        *_problems(trial),
    ]
    if path.endswith(".yaml"):
        found += trial.docs.file(path, _AnyKeys).problems
    # A protocol must be whole. Elsewhere, a fault that is there already is not this proposal's.
    old = {(problem.path, problem.message) for problem in _problems(snap)}
    for problem in found:
        own, protocol = problem.path == path, problem.path.startswith("protocols/")
        new = (problem.path, problem.message) not in old
        if problem.severity == "error" and ((own and protocol) or (new and (own or protocol))):
            raise OrgosError(f"the proposed text would not work. {problem}")


def _problems(snap: Snapshot) -> list[Problem]:
    core = [
        *snap.config(settings.Settings).problems,
        *signal_files.types(snap).problems,
        *snap.team.problems(),
    ]
    return [*core, *jobs.problems(snap), *check.feature_problems(snap)]


class _Proposed(Documents):
    """The company's files with one replaced, which is never cached."""

    def __init__(self, snap: Snapshot, path: str, content: str) -> None:
        super().__init__(snap.root, snap.cache, lambda: list(snap.vaults.values()))
        self._path, self._content = path, content

    def file(self, path: str, record: type[R], read: Callable[[Source], R] | None = None) -> Document[R]:
        if path != self._path:
            return super().file(path, record, read)
        return documents.parse(self._content, path, read or (lambda source: source.yaml(record)))

    def folder(
        self, folder: str, record: type[R], read: Callable[[Source], R] | None = None, **how: Any
    ) -> dict[str, Document[R]]:
        found = super().folder(folder, record, read, **how)
        if folder != roles.FOLDER or not self._path.startswith(f"{folder}/"):
            return found
        return found | {self._path: self.file(self._path, record, read or (lambda s: s.header(record)))}


class _AnyKeys(NamedTuple):
    pass
