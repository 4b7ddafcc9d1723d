"""A task as a reader is shown it."""

import math
from typing import Any

from orgos.core.state.snapshot import Snapshot
from orgos.features.tasks import expiry
from orgos.features.tasks.board import Task, load_board
from orgos.features.tasks.history import ATTEMPT_LOST, ROUTED
from orgos.features.tasks.task_files import Header
from orgos.files import header, records
from orgos.files.journal import Line


def body(snap: Snapshot, task: Task) -> str:
    return header.split(snap.docs.text(task.path), task.path, records.spellings(Header)).body


def events(snap: Snapshot, task: Task) -> list[Line]:
    """Its moves and edits, oldest first."""
    snap.ledger.live(ROUTED)
    return snap.journal.untyped_select(
        "seq IN (SELECT seq FROM mentions WHERE topic = ? AND key = ?)", ROUTED.name, task.id
    )


def history(snap: Snapshot, task: Task) -> list[dict[str, Any]]:
    """The same, as a reader is shown them."""
    steps = []
    for event in events(snap, task):
        data, what = event.data, event.name.removeprefix("task.")
        what = f"moved to {data.get('status')}" if what == "moved" else what
        what += (" by hand" if data.get("by_hand") else "") + (
            f" ({data.get('how')})" if data.get("how") in ATTEMPT_LOST else ""
        )
        more = {name: str(data[name]) if name in data else None for name in ("status", "note", "report")}
        steps.append({"at": snap.iso(event.at), "actor": event.actor, "what": what, **more})
    return steps


def as_json(snap: Snapshot, task: Task) -> dict[str, Any]:
    board, written, attempts = load_board(snap), task.header, task.attempts
    return {
        "id": task.id,
        "title": task.title,
        "status": task.status,
        "priority": written.priority,
        "assignee": board.assignee(task) or None,
        "depends_on": board.dependencies(task),
        "path": task.path,
        "column": board.column(task),
        "blocked_by": board.blockers(task),
        "proposal": written.proposal or None,
        "pr": written.pr or None,
        "release": written.release or None,
        "report": written.report or None,
        "checkpoint": written.checkpoint or None,
        "lease": lease_json(snap, task) if attempts.leases else None,
        "failures": attempts.failures,
        "not_before": snap.iso(attempts.not_before)
        if attempts.not_before > snap.now and not attempts.dead
        else None,
        "dead_letter": attempts.dead,
    }


def lease_json(snap: Snapshot, task: Task) -> dict[str, Any]:
    lease = task.lease
    assert lease
    end = expiry.until(snap, task.id, lease)
    who = {"id": lease.id, "holder": lease.holder, "machine": lease.machine, "run": lease.run or None}
    return who | {"since": snap.iso(lease.since), "until": snap.iso(end) if end < math.inf else None}
