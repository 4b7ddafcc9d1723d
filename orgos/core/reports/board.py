"""The two blocks of `COMPANY-STATE.md` that orgos writes: what is pending, and the focus."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from orgos.core.boot import steps
from orgos.core.reports import open_alerts, queue
from orgos.core.schedule.runs import Run
from orgos.core.signals import inbox
from orgos.core.signals.lifecycle import DOTS, Signal
from orgos.core.state import machines
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.files import blocks, text, times
from orgos.files.errors import OrgosError

if TYPE_CHECKING:
    from orgos.core.company import Company

PATH = steps.BOARD
LINES = 50
STALE = 3 * times.DAY


def refresh(tx: Transaction) -> bool:
    """Rewrite the block of pending signals and blockers. False if it was current."""
    if not (tx.root / PATH).is_file():
        raise OrgosError(
            "is missing. Create it, with the company's stage and priorities in a few lines.", PATH
        )
    if not machines.is_here(tx):
        raise OrgosError(
            f"the board is kept by {machines.primary(tx)}." if tx.configured else str(tx.settings_file.error)
        )
    return tx.edit(PATH, lambda old: _with_pending(tx, old))


def set_focus(tx: Transaction, stage: str, priorities: Sequence[str]) -> None:
    """Rewrite the block with the stage and today's priorities. What is not given stays."""
    stored = blocks.get(tx.docs.text(PATH, text.MIB), "focus", PATH) or ""
    if not (stage or priorities):
        raise OrgosError("nothing to set. Give --stage TEXT, --priority TEXT, or both.")
    stage = text.inline(stage, 300) or "".join(re.findall(r"(?m)^\*\*Stage:\*\* (.*)", stored)[:1])
    listed = [text.inline(priority, 300) for priority in priorities] or re.findall(r"(?m)^\d+\. (.*)", stored)

    def change(old: str) -> str:
        bare = blocks.put(blocks.put(old, "focus", "", PATH), "pending", "", PATH)
        room = max(LINES - len(bare.splitlines()) - 3, 1)
        kept = [*listed[: room - 1], "; ".join(listed[room - 1 :])] if len(listed) > room else listed
        lines = [f"## Today's priorities ({times.show(tx.now, tx.zone, '%Y-%m-%d')})"]
        lines += ([f"**Stage:** {stage}"] if stage else []) + [
            f"{n}. {line}" for n, line in enumerate(kept, 1)
        ]
        new = blocks.put(old, "focus", "\n".join(lines), PATH)
        return new if blocks.get(new, "pending", PATH) is None else _with_pending(tx, new)

    tx.edit(PATH, change)
    tx.untyped_record("board.set", stage=stage or None, priorities=listed)


def focus_age(snap: Snapshot, content: str) -> float | None:
    """Seconds since the focus block was set, or None if the board has none."""
    event = snap.untyped_latest("board.set") if "orgos:focus" in content else None
    return max(snap.now - event.at, 0) if event else None


def for_boot(snap: Snapshot, content: str) -> str:
    """The board with its focus's age, and without the lines of signals that have closed or expired since."""
    with suppress(OrgosError):
        if block := blocks.get(content, "pending", PATH):
            named = ((line, re.search(r" `([^`]*)`$", line)) for line in block.splitlines())
            kept = [line for line, key in named if not key or _is_open(snap, key[1])]
            content = blocks.put(content, "pending", "\n".join(kept), PATH).strip()
    age = focus_age(snap, content)
    if age is None:
        return content
    warning = ", and may be stale" if age > STALE else ""
    return f"{content}\n\nThe stage and priorities were set {times.span(age)} ago{warning}."


def job(company: "Company", run: Run) -> str:
    with company.write() as tx:
        return "The board was refreshed." if refresh(tx) else "The board was current."


def _is_open(snap: Snapshot, key: str) -> bool:
    signal = inbox.get(snap, key)
    return signal is not None and signal.state(snap.now) == "open"


def _with_pending(snap: Snapshot, board: str) -> str:
    room = LINES - len(blocks.put(board, "pending", "", PATH).splitlines())
    pending = inbox.by_urgency(signal for signal in inbox.pending(snap) if signal.state(snap.now) == "open")
    blockers = [
        f"- Waits on the founder: {text.inline(item.title)} ({item.kind})"
        for item in snap.memo(queue.waiting)
        if not item.path.startswith("signals/")
    ]
    blockers += [
        f"- Failing: {text.inline(t.id)}" for t in open_alerts.gather(snap) if t.kind in ("job", "role")
    ]
    if room < 5:
        summary = f"Pending signals: {len(pending)}. Blockers: {len(blockers)}. See: orgos brief"
        return blocks.put(board, "pending", summary, PATH)
    below = _list("Blockers", blockers, len(blockers), room // 2, "orgos brief") if blockers else []
    lines = [_line(snap, signal) for signal in pending[:LINES]]
    above = _list("Pending signals", lines, len(pending), room - len(below), "orgos signal list")
    return blocks.put(board, "pending", "\n".join(above + below), PATH)


def _list(title: str, lines: list[str], total: int, room: int, command: str) -> list[str]:
    if total >= room:
        lines = [*lines[: room - 2], f"- and {total - room + 2} more: {command}"]
    return [f"## {title} ({total})", *lines]


def _line(snap: Snapshot, signal: Signal) -> str:
    who, dot = text.inline(", ".join(inbox.waiting_on(snap, signal)), 60), DOTS[signal.colour(snap.now)]
    key = text.one_line(signal.id, 300)
    return f"- {dot} {who}: {text.inline(signal.title, 70)} ({signal.priority}, due {snap.when(signal.due)}) `{key}`"
