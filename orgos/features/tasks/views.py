"""A task as a reader is shown it, on the command line, the dashboard and the MCP server alike."""

import math
from typing import TypedDict

from orgos.core.state.snapshot import Snapshot
from orgos.features.tasks import expiry
from orgos.features.tasks.board import Task, load_board
from orgos.features.tasks.events import COSTS_AN_ATTEMPT, TaskArrival, TaskChange, TaskMoved, TaskReleased
from orgos.features.tasks.history import ROUTED, Lease, RoutedEvent
from orgos.features.tasks.task_files import Header
from orgos.files import header, records


class LeaseJson(TypedDict):
    id: str
    holder: str
    machine: str
    run: str | None
    since: str | None
    until: str | None  # None for as long as its run or its machine lives


class TaskJson(TypedDict):
    id: str
    title: str
    status: str
    priority: str
    assignee: str | None
    depends_on: list[str]
    path: str
    column: str
    blocked_by: list[str]
    proposal: str | None
    pr: str | None
    branch: str | None
    release: str | None
    goal: str | None
    report: str | None
    checkpoint: str | None
    lease: LeaseJson | None
    failures: int
    not_before: str | None
    dead_letter: bool


class HistoryEntry(TypedDict):
    """One event of a task's history."""

    at: str
    actor: str
    what: str
    status: str | None
    note: str | None
    report: str | None


def as_json(snap: Snapshot, task: Task) -> TaskJson:
    board = load_board(snap)
    written = task.header
    attempts = task.attempts
    lease = task.lease if attempts.leases else None  # testing the field spares a call for each task
    is_waiting = attempts.not_before > snap.now and not attempts.dead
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
        "branch": written.branch or None,
        "release": written.release or None,
        "goal": written.goal or None,
        "report": written.report or None,
        "checkpoint": written.checkpoint or None,
        "lease": _lease_json(snap, lease) if lease else None,
        "failures": attempts.failures,
        "not_before": snap.iso(attempts.not_before) if is_waiting else None,
        "dead_letter": attempts.dead,
    }


def body(snap: Snapshot, task: Task) -> str:
    return header.split(snap.docs.text(task.path), task.path, records.spellings(Header)).body


def history(snap: Snapshot, task: Task) -> list[HistoryEntry]:
    """Its moves and edits, oldest first."""
    return [
        HistoryEntry(
            at=snap.iso(event.at) or "",
            actor=event.actor,
            what=_what_happened(event),
            status=event.status if isinstance(event, TaskChange) else None,
            note=event.note,
            report=event.report if isinstance(event, TaskArrival) else None,
        )
        for event in snap.ledger.events(ROUTED, task.id)
    ]


def _what_happened(event: RoutedEvent) -> str:
    what = event.stored_name.removeprefix("task.")
    if isinstance(event, TaskMoved):
        what += f" to {event.status}"
    if isinstance(event, TaskChange) and event.by_hand:
        what += " by hand"
    if isinstance(event, TaskReleased) and event.how in COSTS_AN_ATTEMPT:
        what += f" ({event.how})"
    return what


def _lease_json(snap: Snapshot, lease: Lease) -> LeaseJson:
    end = expiry.end_of(snap, lease)
    return LeaseJson(
        id=lease.id,
        holder=lease.holder,
        machine=lease.machine,
        run=lease.run or None,
        since=snap.iso(lease.since),
        until=snap.iso(end) if end < math.inf else None,
    )
