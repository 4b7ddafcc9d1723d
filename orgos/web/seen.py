"""What a form has seen of its subject. A page puts it in the form, and the action refuses the form if it differs.

Each leaves out what moves with the clock alone, such as how long an item has waited.
"""

from orgos.core.reports.items import Item
from orgos.core.schedule import pulse
from orgos.core.schedule.events import RunStarted
from orgos.core.schedule.runs import Run
from orgos.core.signals import inbox
from orgos.core.signals.lifecycle import Signal
from orgos.core.state.clone import Clone
from orgos.core.state.snapshot import Snapshot
from orgos.features.away import absence
from orgos.features.tasks.board import Task


def of_item(snap: Snapshot, item: Item) -> object:
    """What an answer relies on."""
    signal = inbox.get(snap, item.id) if item.is_signal else None
    file_digest = signal.digest if signal else ""
    labels = [choice.label for choice in item.choices]
    return item.kind, item.id, item.title, item.options, item.body, labels, file_digest


def of_signal(snap: Snapshot, signal: Signal) -> object:
    """Its text, whether it is open, and whom it waits on."""
    return signal.id, signal.digest, signal.state(snap.now), inbox.waiting_on(snap, signal)


def of_task(task: Task) -> object:
    """All that a change could overwrite. A holder's checkpoint is not among that."""
    lease_id = task.lease.id if task.lease else ""
    return task.status, task.header._replace(checkpoint=""), lease_id


def of_run(snap: Snapshot, run: Run) -> object:
    """The id of the newest run of the same role, or else of the same job, so that a retry is not made twice."""
    key = RunStarted.role if run.role else RunStarted.job
    started = snap.latest(RunStarted, {key: run.role or run.job})
    return started.run if started else ""


def of_scheduler(clone: Clone) -> object:
    return pulse.last_tick(clone.own) or ()  # to a form, None would mean that it has seen nothing


def of_absence(snap: Snapshot) -> object:
    away = absence.current(snap)
    return (away.until, away.deputy) if away else ()
