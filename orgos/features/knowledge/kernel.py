"""The kernel as the founder approved it. The journal names each text's digest, and `sealed/` holds the text."""

import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.features.knowledge.events import KernelSealed
from orgos.features.knowledge.folders import KERNEL, SEALED
from orgos.features.knowledge.notes import SIZE_LIMIT
from orgos.files import folders, paths, text, write
from orgos.files.errors import OrgosError, unknown
from orgos.files.ledger import Topic

ChangeKind = Literal["new", "edited", "deleted"]
_DIFF_HEADER_LINES = 2  # the --- and +++ lines, which would name no file


class Change(NamedTuple):
    """A kernel file that is not as it was sealed. None stands for no such file."""

    path: str
    sealed: str | None
    present: str | None

    @property
    def kind(self) -> ChangeKind:
        if self.present is None:
            return "deleted"
        return "new" if self.sealed is None else "edited"

    @property
    def digest(self) -> str:
        return _digest(self.present)

    def diff(self) -> list[str]:
        from difflib import unified_diff

        old = (self.sealed or "").splitlines()
        new = (self.present or "").splitlines()
        lines = list(unified_diff(old, new, n=1, lineterm=""))
        return [text.printable(line) for line in lines[_DIFF_HEADER_LINES:]]

    def as_markdown(self) -> str:
        """The difference as an indented block, which no line of it can close."""
        heading = f"{text.inline(self.path, limit=300)}:\n"
        return "\n".join([heading, *(f"    {line}" for line in self.diff())])


def _fold(old: str | None, event: KernelSealed, path: str) -> str:
    digest = event.texts[path]
    # Both become names of files to read, so a line edited by hand must not lead elsewhere.
    if not re.fullmatch("[0-9a-f]*", digest) or not os.path.normpath(path).startswith(f"{KERNEL}/"):
        raise ValueError(path)
    return digest


SEALS: Topic[str, KernelSealed] = Topic(
    name="kernel", events=(KernelSealed,), keys=lambda event: event.texts, fold=_fold
)


def seals(snap: Snapshot) -> dict[str, str] | None:
    """The digest of each approved text by path, or None in a company that has never sealed anything."""
    digests = snap.ledger.live(SEALS)
    if not digests and not (snap.root / SEALED).exists():
        return None
    # An empty digest is an approved deletion.
    return {path: digest for path, digest in digests.items() if digest}


def approved_text(root: Path, path: str, digest: str) -> str:
    """The text with that digest, from wherever it is still whole."""
    # The kernel's own file will do if its copy is lost, as long as nobody has edited it.
    for copy in (f"{SEALED}/{digest}.md", path):
        with suppress(OrgosError):
            content = text.read(root, copy, SIZE_LIMIT)
            if text.digest(content) == digest:
                return content
    raise OrgosError(
        f"is not served: its approved text, {SEALED}/{digest}.md, is gone or altered. "
        "Restore that from git, or have the founder seal the file again.",
        path,
    )


def present_paths(snap: Snapshot) -> list[str]:
    """What the kernel's folder holds now, sealed or not."""
    return [path for path, _ in folders.listing(snap.root, KERNEL, deep=True)]


def changes(snap: Snapshot, names: tuple[str, ...] = ()) -> list[Change]:
    """How the named kernel files, or with no names all of them, differ from their seals.

    A file that cannot be read is left out: it cannot be sealed, and `check` names it.
    """
    digests = seals(snap) or {}
    present = set(present_paths(snap))
    known = present | digests.keys()
    chosen = {locate(snap, name) for name in names}
    if not_known := chosen - known:
        raise OrgosError(unknown("kernel file", min(not_known), known))
    changed = []
    for path in sorted(chosen or known):
        with suppress(OrgosError):
            content = snap.docs.text(path) if path in present else None
            digest = digests.get(path, "")
            if _digest(content) != digest:
                sealed = _sealed_text(snap.root, path, digest)
                changed.append(Change(path=path, sealed=sealed, present=content))
    return changed


def seal(tx: Transaction, names: tuple[str, ...] = ()) -> list[Change]:
    """Approve the named kernel files as they stand, or with no names all of them."""
    tx.require_founder("seal the kernel, at a terminal. A role asks with: orgos kb propose FILE --why TEXT")
    accepted = changes(tx, names)
    record_seal(tx, present_texts(accepted))
    return accepted


def seal_first(tx: Transaction) -> None:
    """Seal a new company's kernel. If `init` is run again, it must not approve the edits made since."""
    if seals(tx) is None:
        record_seal(tx, present_texts(changes(tx)))
        # The folder says that the kernel is sealed even while it is empty, and git keeps no empty folder.
        readme = "The kernel's approved texts, each named by its hash. Do not edit them.\n"
        tx.create(f"{SEALED}/README.md", readme)


def present_texts(changed: Iterable[Change]) -> dict[str, str | None]:
    return {change.path: change.present for change in changed}


def record_seal(tx: Transaction, texts: Mapping[str, str | None], decision: str | None = None) -> None:
    """Approve these texts, by path. None approves a file's deletion."""
    if not texts:
        return
    digests = {path: _digest(content) for path, content in texts.items()}
    # The copies are written first, so that no event names a text that is not there.
    for path, content in texts.items():
        if content is not None:
            write.replace(tx.root / SEALED / f"{digests[path]}.md", content)
    tx.record(KernelSealed(texts=digests, decision=decision))


def locate(snap: Snapshot, name: str) -> str:
    """The kernel path that `axioms`, `kernel/axioms.md` or a path from here or from the root means."""
    file = paths.resolve(name)
    if file.is_relative_to(snap.root / KERNEL):
        name = file.relative_to(snap.root).as_posix()
    path = os.path.normpath(Path(KERNEL, re.sub("^(company/)?kernel/", "", name)))
    in_another_folder = name.startswith("company/") and not name.startswith(f"{KERNEL}/")
    if in_another_folder or not path.startswith(f"{KERNEL}/"):
        raise OrgosError(f"'{name}' is not in the kernel. Name a file under {KERNEL}/.")
    if path.lower().endswith(".md") or (snap.root / path).is_file():
        return path
    return f"{path}.md"


def _digest(content: str | None) -> str:
    return "" if content is None else text.digest(content)


def _sealed_text(root: Path, path: str, digest: str) -> str | None:
    if not digest:
        return None
    try:
        return approved_text(root, path, digest)
    except OrgosError:
        return ""  # it was sealed once, but there is nothing left to compare with
