"""The two blocks of `COMPANY-STATE.md` that orgos writes: what is pending, and the focus."""

import re
from collections.abc import Sequence
from contextlib import suppress

from orgos.core.boot import steps
from orgos.core.reports.events import BoardSet
from orgos.core.reports.feature import ReportFeature
from orgos.core.schedule.failures import FAILING
from orgos.core.signals import inbox
from orgos.core.signals.lifecycle import DOTS, Signal
from orgos.core.state import alerts, machines
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.files import blocks, text, times
from orgos.files.errors import OrgosError

PATH = steps.BOARD
LINES = 50  # every boot reads the board, so it is kept short
STALE = 3 * times.DAY
STALE_LINE = "board"  # the name by which the brief's line on a stale board is dismissed
PENDING_BLOCK = "pending"
FOCUS_BLOCK = "focus"
_FOCUS_OVERHEAD = 3  # lines: the focus's heading, the stage, and a summary of what is pending
_ROOM_FOR_LISTS = 5  # with fewer lines, what is pending is only counted


def refresh(tx: Transaction) -> bool:
    """Rewrite the block of pending signals and blockers. False if it was current."""
    if not (tx.root / PATH).is_file():
        raise OrgosError(
            "is missing. Create it, with the company's stage and priorities in a few lines.", PATH
        )
    if not machines.is_here(tx):  # two machines that both rewrote it would conflict
        if not tx.configured:
            raise OrgosError(str(tx.settings_file.error))
        raise OrgosError(f"the board is kept by {machines.primary(tx)}.")
    return tx.edit(PATH, lambda old: _with_pending(tx, old))


def set_focus(tx: Transaction, stage: str, priorities: Sequence[str]) -> None:
    """Rewrite the block with the stage and today's priorities. What is not given stays."""
    old_focus = blocks.get(tx.docs.text(PATH, text.MIB), FOCUS_BLOCK, PATH) or ""
    if not (stage or priorities):
        raise OrgosError("nothing to set. Give --stage TEXT, --priority TEXT, or both.")
    stage = text.inline(stage, limit=300) or _stage_in(old_focus)
    listed = [text.inline(priority, limit=300) for priority in priorities] or _priorities_in(old_focus)
    tx.edit(PATH, lambda old: _with_focus(tx, old, stage, listed))
    tx.record(BoardSet(stage=stage or None, priorities=tuple(listed)))


def focus_age(snap: Snapshot, board: str) -> float | None:
    """Seconds since the focus block was set, or None if the board has none."""
    if f"orgos:{FOCUS_BLOCK}" not in board:
        return None
    event = snap.latest(BoardSet)
    if event is None:
        return None
    return max(snap.now - event.at, 0)  # the clock of the machine that set it may be ahead


def for_boot(snap: Snapshot, board: str) -> str:
    """The board with its focus's age, and with what is pending as of now, however old the file's block is."""
    with suppress(OrgosError):  # broken markers do not stop a boot, and `check` names them
        if blocks.get(board, PENDING_BLOCK, PATH) is not None:
            board = _with_pending(snap, board).strip()
    age = focus_age(snap, board)
    if age is None:
        return board
    warning = ", and may be stale" if age > STALE else ""
    return f"{board}\n\nThe stage and priorities were set {times.span(age)} ago{warning}."


def _stage_in(focus: str) -> str:
    match = re.search(r"(?m)^\*\*Stage:\*\* (.*)", focus)
    return match[1] if match else ""


def _priorities_in(focus: str) -> list[str]:
    return re.findall(r"(?m)^\d+\. (.*)", focus)


def _room_beside(board: str, *names: str) -> int:
    """The lines that would be free if these blocks were empty."""
    for name in names:
        board = blocks.put(board, name, "", PATH)
    return LINES - len(board.splitlines())


def _with_focus(snap: Snapshot, board: str, stage: str, priorities: list[str]) -> str:
    # The focus comes first: the pending block can shrink to one line.
    room = max(_room_beside(board, FOCUS_BLOCK, PENDING_BLOCK) - _FOCUS_OVERHEAD, 1)
    if len(priorities) > room:  # none is dropped: the last line takes the rest
        priorities = [*priorities[: room - 1], "; ".join(priorities[room - 1 :])]
    lines = [f"## Today's priorities ({times.show(snap.now, snap.zone, '%Y-%m-%d')})"]
    if stage:
        lines.append(f"**Stage:** {stage}")
    lines += [f"{number}. {priority}" for number, priority in enumerate(priorities, start=1)]
    board = blocks.put(board, FOCUS_BLOCK, "\n".join(lines), PATH)
    if blocks.get(board, PENDING_BLOCK, PATH) is None:
        return board
    return _with_pending(snap, board)  # its room has changed


def _with_pending(snap: Snapshot, board: str) -> str:
    room = _room_beside(board, PENDING_BLOCK)
    pending = inbox.all_open(snap)
    blockers = _blockers(snap)
    if room < _ROOM_FOR_LISTS:
        summary = f"Pending signals: {len(pending)}. Blockers: {len(blockers)}. See: orgos brief"
        return blocks.put(board, PENDING_BLOCK, summary, PATH)
    # Blockers take at most half of the room, and the signals get all that they leave.
    blocker_list = []
    if blockers:
        blocker_list = _list(
            "Blockers", blockers, total=len(blockers), room=room // 2, see_more="orgos brief"
        )
    room -= len(blocker_list)
    # There may be thousands, so only as many are worded as the board could hold.
    lines = [_signal_line(snap, signal) for signal in inbox.most_urgent(pending, limit=room)]
    signal_list = _list("Pending signals", lines, total=len(pending), room=room, see_more="orgos signal list")
    return blocks.put(board, PENDING_BLOCK, "\n".join(signal_list + blocker_list), PATH)


def _blockers(snap: Snapshot) -> list[str]:
    # Not the whole queue: the founder's signals are listed as pending already, and a boot gives out no numbers.
    items = snap.features.gather(ReportFeature, lambda feature: feature.queue_items(snap))
    waiting = sorted(items, key=lambda item: (not item.irreversible, -item.blocks, item.since, item.id))
    failing = alerts.newest_first(snap.ledger.live(FAILING).values())
    lines = [f"- Waits on the founder: {text.inline(item.title)} ({item.kind})" for item in waiting]
    return lines + [f"- Failing: {text.inline(alert.id)}" for alert in failing]


def _list(title: str, lines: list[str], *, total: int, room: int, see_more: str) -> list[str]:
    """A heading and as many of the lines as fit in `room` with it."""
    if total >= room:
        shown = room - 2  # one line for the heading, and one to count the rest
        lines = [*lines[:shown], f"- and {total - shown} more: {see_more}"]
    return [f"## {title} ({total})", *lines]


def _signal_line(snap: Snapshot, signal: Signal) -> str:
    dot = DOTS[signal.colour(snap.now)]
    who = text.inline(", ".join(inbox.waiting_on(snap, signal)), limit=60)
    title = text.inline(signal.title, limit=70)
    key = text.one_line(signal.id, limit=300)
    return f"- {dot} {who}: {title} ({signal.priority}, due {snap.when(signal.due)}) `{key}`"
