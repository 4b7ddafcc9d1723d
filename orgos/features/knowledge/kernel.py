"""The kernel as the founder approved it. The journal names each text's hash, and `sealed/` holds the text."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from orgos.core.state.snapshot import Snapshot
from orgos.features.knowledge.notes import KERNEL, LIMIT
from orgos.files import documents, text, write
from orgos.files.errors import OrgosError, unknown
from orgos.files.journal import Line
from orgos.files.ledger import UntypedTopic

if TYPE_CHECKING:
    from orgos.core.state.transaction import Transaction

SEALED = "company/sealed"


class Change(NamedTuple):
    """A kernel file that is not as it was sealed. None stands for no such file."""

    path: str
    sealed: str | None
    present: str | None

    @property
    def what(self) -> str:
        return "deleted" if self.present is None else "new" if self.sealed is None else "edited"

    @property
    def digest(self) -> str:
        return "" if self.present is None else text.digest(self.present)

    def diff(self) -> list[str]:
        from difflib import unified_diff

        old, new = ((side or "").splitlines() for side in (self.sealed, self.present))
        return [text.printable(line) for line in list(unified_diff(old, new, n=1, lineterm=""))[2:]]

    def page(self) -> str:
        """The difference as an indented block of Markdown, which no line of it can close."""
        return "\n".join([f"{text.inline(self.path, 300)}:\n", *(f"    {line}" for line in self.diff())])


def _fold(old: str | None, event: Line, path: str) -> str:
    digest: str = event.data["texts"][path]
    if not re.fullmatch("[0-9a-f]*", digest) or not os.path.normpath(path).startswith(f"{KERNEL}/"):
        raise ValueError(path)
    return digest


SEALS = UntypedTopic("kernel", ("kernel.sealed",), lambda event: event.data["texts"], _fold)


def seals(snap: Snapshot) -> dict[str, str] | None:
    """The hash of each approved text by path, or None in a company that has never sealed anything."""
    found = snap.ledger.live(SEALS)
    if not found and not (snap.root / SEALED).exists():
        return None
    return {path: digest for path, digest in found.items() if digest}


def approved(root: Path, path: str, digest: str) -> str:
    """The text with that hash, from wherever it is still whole."""
    for copy in (f"{SEALED}/{digest}.md", path):
        with suppress(OrgosError):
            if text.digest(found := text.read(root, copy, LIMIT)) == digest:
                return found
    raise OrgosError(
        f"is not served: its approved text, {SEALED}/{digest}.md, is gone or altered. "
        "Restore that from git, or have the founder seal the file again.",
        path,
    )


def changes(snap: Snapshot, names: tuple[str, ...] = ()) -> list[Change]:
    """A file that cannot be read is left out: it cannot be sealed, and `check` names it."""
    sealed, found = seals(snap) or {}, []
    present = {path for path, _ in documents.listing(snap.root, KERNEL, deep=True)}
    known, chosen = present | sealed.keys(), {locate(snap, name) for name in names}
    if strangers := sorted(chosen - known):
        raise OrgosError(unknown("kernel file", strangers[0], known))
    for path in sorted(chosen or known):
        with suppress(OrgosError):
            change = Change(path, None, snap.docs.text(path) if path in present else None)
            if change.digest != sealed.get(path, ""):
                found.append(change._replace(sealed=_last(snap.root, path, sealed.get(path))))
    return found


def seal(tx: "Transaction", names: tuple[str, ...] = ()) -> list[Change]:
    """Approve the named kernel files as they stand, or with no names all of them."""
    tx.require_founder("seal the kernel, at a terminal. A role asks with: orgos kb propose FILE --why TEXT")
    accepted = changes(tx, names)
    record(tx, {change.path: change.present for change in accepted})
    return accepted


def seal_first(tx: "Transaction") -> None:
    """For `init`. Run again over a company that has a seal, it approves nothing."""
    if seals(tx) is None:
        record(tx, {change.path: change.present for change in changes(tx)})
        tx.create(
            f"{SEALED}/README.md", "The kernel's approved texts, each named by its hash. Do not edit them.\n"
        )


def record(tx: "Transaction", texts: dict[str, str | None], decision: str | None = None) -> None:
    """The copies are written first, so that no event names a text that is not there."""
    digests = {path: "" if content is None else text.digest(content) for path, content in texts.items()}
    for path, content in texts.items():
        if content is not None:
            write.replace(tx.root / SEALED / f"{digests[path]}.md", content)
    if texts:
        tx.untyped_record("kernel.sealed", texts=digests, decision=decision)


def locate(snap: Snapshot, name: str) -> str:
    """The kernel path that `axioms`, `kernel/axioms.md` or a path from here or from the root means."""
    real = Path(name).resolve()
    if real.is_relative_to(snap.root / KERNEL):
        name = real.relative_to(snap.root).as_posix()
    path = os.path.normpath(os.path.join(KERNEL, re.sub("^(company/)?kernel/", "", name)))
    if not path.startswith(f"{KERNEL}/") or name.startswith("company/") != name.startswith(f"{KERNEL}/"):
        raise OrgosError(f"'{name}' is not in the kernel. Name a file under {KERNEL}/.")
    return path if path.lower().endswith(".md") or (snap.root / path).is_file() else f"{path}.md"


def _last(root: Path, path: str, digest: str | None) -> str | None:
    try:
        return approved(root, path, digest) if digest else None
    except OrgosError:
        return ""
