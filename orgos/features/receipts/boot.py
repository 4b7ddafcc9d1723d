"""Telling a role that its run was undone."""

from collections.abc import Iterator

from orgos.core.boot.parts import MAX_NAMED, BootStep, Part
from orgos.core.state.events import RoleBooted
from orgos.core.state.roles import Role
from orgos.core.state.snapshot import Snapshot
from orgos.features.receipts.events import RunUndone
from orgos.files import text
from orgos.files.queries import Where


def boot_parts(snap: Snapshot, role: Role) -> Iterator[Part]:
    undos = snap.journal.select(RunUndone, Where({RunUndone.role: role.id}), newest=MAX_NAMED)
    if not undos:
        return
    booted = snap.latest(RoleBooted, {RoleBooted.actor: role.id})
    for undo in undos:
        # By the clock too, since an undo that was pulled from another machine may sort before the boot.
        if booted is None or undo.n > booted.n or undo.at > booted.at:
            yield Part(step=BootStep.WORK, text=_describe(snap, undo), required=True)


def _describe(snap: Snapshot, undo: RunUndone) -> str:
    lines = [f"The founder undid your run {undo.run} on {snap.when(undo.at)}. Do not simply do it again."]
    parts = {
        "Files that are as they were before it": undo.files,
        "Signals that are open again": undo.reopened,
        "Signals that were withdrawn": undo.withdrawn,
        "Tasks that were put back": undo.tasks,
        "Questions that were withdrawn": undo.decisions,
    }
    lines += [f"- {label}: {_first_few(names)}" for label, names in parts.items() if names]
    if undo.note:
        lines += ["The founder's note:", text.quoted(undo.note)]
    return "\n".join(lines)


def _first_few(names: tuple[str, ...]) -> str:
    named = ", ".join(map(text.one_line, names[:MAX_NAMED]))
    rest = len(names) - MAX_NAMED
    return f"{named} and {rest} more" if rest > 0 else named
