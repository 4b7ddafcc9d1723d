"""Edits to the kernel that wait for the founder's consent, as items of the queue."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from orgos.core.reports.items import Answer, Item
from orgos.core.state.snapshot import Snapshot, command
from orgos.core.state.transaction import Transaction
from orgos.features.knowledge import kernel
from orgos.features.knowledge.kernel import SEALED, Change
from orgos.features.knowledge.notes import KERNEL
from orgos.files import text, write
from orgos.files.errors import OrgosError

_SHOWN = 3  # changed lines; the brief has room for these and the command


def items(snap: Snapshot) -> Iterator[Item]:
    changes = kernel.changes(snap)
    if changes and kernel.seals(snap) is None:
        detail = ("Until it is, an agent's edit is served at once. Seal it as it stands: `orgos kb seal`",)
        item = _item(snap, KERNEL, "The kernel has never been sealed", changes)
        yield item._replace(
            verbs=("yes",), command=command("kb seal"), facts=text.count(len(changes), "file"), detail=detail
        )
        return
    for change in changes:
        item = _item(snap, change.path, f"Kernel file {change.what}: {change.path}", [change])
        yield item._replace(detail=_difference(change, item.command), data={"diff": "\n".join(change.diff())})


def _item(snap: Snapshot, path: str, title: str, changes: list[Change]) -> Item:
    since = snap.now
    with suppress(OSError):
        since = min(since, os.stat(snap.root / path).st_mtime)
    # Another edit makes another item, so that a yes never covers a text that the founder was not shown.
    key = f"{path}@{text.digest(' '.join(change.path + change.digest for change in changes))[:8]}"
    accept = command("kb seal", path)
    item = Item("kernel", key, title, since, accept, partial(_settle, changes), facts="not sealed", path=path)
    return item._replace(verbs=("yes", "no"), body="\n\n".join(change.page() for change in changes))


def _difference(change: Change, accept: str) -> tuple[str, ...]:
    changed = [line for line in change.diff() if line[:1] in ("+", "-") and line[1:].strip()]
    was, now = ([line[1:] for line in changed if line[0] == sign] for sign in "-+")
    if not (was and now) and "---" in (lines := was or now)[1:]:
        del lines[: lines.index("---", 1) + 1]  # of a whole file, the header says least
    was = was[: max(_SHOWN - len(now), 1)]
    shown = [*(f"was: {line}" for line in was), *(f"now: {line}" for line in now)][:_SHOWN]
    more = " All of it: `orgos kb seal --dry-run`" if len(shown) < len(changed) else ""
    return (*shown, f"Accept it: `{accept}`{more}")


def _settle(changes: list[Change], tx: Transaction, answer: Answer) -> str:
    tx.require_founder("seal the kernel")
    if answer.verb in ("yes", "done"):
        kernel.record(tx, {change.path: change.present for change in changes})
        return "Sealed."
    seals = kernel.seals(tx)
    if answer.verb != "no" or seals is None:
        raise OrgosError(
            "answer yes to seal it. To an edit of a sealed kernel, no puts the sealed text back."
        )
    (change,) = changes
    digest = seals.get(change.path)
    sealed = digest and kernel.approved(tx.root, change.path, digest)
    kept = None if change.present is None else f"{SEALED}/refused/{change.digest}-{os.urandom(2).hex()}.md"
    if kept:
        tx.move(change.path, kept)
    if sealed is not None:
        write.create(tx.root / change.path, sealed)
    tx.untyped_record("kernel.restored", path=change.path, kept=kept, note=answer.text or None)
    return f"The kernel is as it was sealed.{f' The refused text is kept as {kept}.' if kept else ''}"
