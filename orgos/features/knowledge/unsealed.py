"""Edits to the kernel that wait for the founder's consent, as items of the queue."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from orgos.core.reports.items import Answer, Choice, Item
from orgos.core.state.snapshot import Snapshot, command
from orgos.core.state.transaction import Transaction
from orgos.features.knowledge import kernel
from orgos.features.knowledge.events import KernelRestored
from orgos.features.knowledge.folders import KERNEL, SEALED
from orgos.features.knowledge.kernel import Change
from orgos.files import text, write
from orgos.files.errors import OrgosError

_LINES_SHOWN = 3  # the brief has room for these and the command
_VERSION_LENGTH = 8
_RANDOM_BYTES = 2  # in the name of a refused text, since the same one may be refused twice
_SEAL = Choice(
    verb="yes", label="Seal", effect="Seals the kernel as shown, and roles are served it from then on."
)


def queue_items(snap: Snapshot) -> Iterator[Item]:
    changes = kernel.changes(snap)
    if changes and kernel.seals(snap) is None:
        yield _item(snap, KERNEL, "The kernel has never been sealed", changes)._replace(
            choices=(_SEAL,),  # there is no sealed text for a no to put back
            command=command("kb seal"),
            facts=text.count(len(changes), "file"),
            detail=("Until it is, an agent's edit is served at once. Seal it as it stands: `orgos kb seal`",),
        )
        return
    for change in changes:
        item = _item(snap, change.path, f"Kernel file {change.kind}: {change.path}", [change])
        yield item._replace(
            detail=_summary(change, item.command),
            data={"diff": "\n".join(change.diff())},
            choices=_choices(change),
        )


def _choices(change: Change) -> tuple[Choice, Choice]:
    seal = f"Seals this text of {change.path}, and roles are served it from then on."
    restore = f"Puts the sealed text back, and keeps this one in {SEALED}/refused/."
    if change.present is None:
        seal = f"Seals the removal of {change.path}, and no role is served it again."
        restore = "Puts the sealed file back."
    elif change.kind == "new":
        restore = f"Moves the file out of the kernel, to {SEALED}/refused/."
    return Choice(verb="yes", label="Seal", effect=seal), Choice(verb="no", label="Restore", effect=restore)


def _item(snap: Snapshot, path: str, title: str, changes: list[Change]) -> Item:
    # No event marks an edit, so the item waits from the file's own time. A deleted file has none.
    since = snap.now
    with suppress(OSError):
        since = min(since, (snap.root / path).stat().st_mtime)
    # Another edit makes another item, so that a yes never covers a text that the founder was not shown.
    version = text.digest(" ".join(change.path + change.digest for change in changes))[:_VERSION_LENGTH]
    return Item(
        kind="kernel",
        id=f"{path}@{version}",
        title=title,
        since=since,
        command=command("kb seal", path),
        apply_answer=partial(_apply_answer, changes),
        facts="not sealed",
        path=path,
        body="\n\n".join(change.as_markdown() for change in changes),
    )


def _summary(change: Change, accept_command: str) -> tuple[str, ...]:
    """The first few changed lines, and how to accept them."""
    diff = [line for line in change.diff() if line[1:].strip()]
    removed = [line[1:] for line in diff if line.startswith("-")]
    added = [line[1:] for line in diff if line.startswith("+")]
    changed_lines = len(removed) + len(added)
    if not (removed and added):  # perhaps a whole file, whose header says least
        removed = _below_header(removed)
        added = _below_header(added)
    # The new text gets the room first, but one old line is always shown.
    removed = removed[: max(_LINES_SHOWN - len(added), 1)]
    labelled = [f"was: {line}" for line in removed] + [f"now: {line}" for line in added]
    shown = labelled[:_LINES_SHOWN]
    see_more = " All of it: `orgos kb seal --dry-run`" if len(shown) < changed_lines else ""
    return (*shown, f"Accept it: `{accept_command}`{see_more}")


def _below_header(lines: list[str]) -> list[str]:
    if "---" not in lines[1:]:
        return lines
    return lines[lines.index("---", 1) + 1 :]


def _apply_answer(changes: list[Change], tx: Transaction, answer: Answer) -> str:
    tx.require_founder("seal the kernel")
    if answer.verb in ("yes", "done"):
        kernel.record_seal(tx, kernel.present_texts(changes))
        paths = ", ".join(change.path for change in changes)
        return f"Sealed {paths}."
    seals = kernel.seals(tx)
    if answer.verb != "no" or seals is None:
        raise OrgosError(
            "answer yes to seal it. To an edit of a sealed kernel, no puts the sealed text back."
        )
    (change,) = changes  # only the item of a kernel that was never sealed has several
    return _restore(tx, change, seals.get(change.path), note=answer.text)


def _restore(tx: Transaction, change: Change, digest: str | None, *, note: str) -> str:
    # Read first: if the sealed text is lost, this raises before anything has been moved.
    sealed = kernel.approved_text(tx.root, change.path, digest) if digest else None
    kept = None
    if change.present is not None:
        kept = f"{SEALED}/refused/{change.digest}-{os.urandom(_RANDOM_BYTES).hex()}.md"
        tx.move(change.path, kept)
    if sealed is not None:
        write.create(tx.root / change.path, sealed)
    tx.record(KernelRestored(path=change.path, kept=kept, note=note or None))
    if kept:
        return f"The kernel is as it was sealed. The refused text is kept as {kept}."
    return "The kernel is as it was sealed."
