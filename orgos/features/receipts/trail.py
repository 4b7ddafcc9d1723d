"""What the journal knows of a run: the events that it caused, and what else went on meanwhile."""

from collections.abc import Iterable
from functools import cached_property
from typing import TypeVar

from orgos.core.schedule import runs
from orgos.core.schedule.events import RunEnded, RunStarted, SlotEnded
from orgos.core.schedule.runs import Run
from orgos.core.signals import inbox
from orgos.core.signals.events import MET, Consuming, Sending, SignalClosed, SignalEdited, SignalTerms
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import HOUSEKEEPER
from orgos.features.receipts.founder_edits import FounderEdits
from orgos.features.tasks.events import (
    TaskAdded,
    TaskClaimed,
    TaskEdited,
    TaskMoved,
    TaskReleased,
    TaskRemoved,
)
from orgos.features.tasks.task_files import FOLDER as TASKS
from orgos.files import times
from orgos.files.events import Event, Line
from orgos.files.ledger import SKEW
from orgos.files.queries import OneOf, Where

E = TypeVar("E", bound=Event)
TaskStep = TaskAdded | TaskMoved | TaskEdited | TaskClaimed | TaskReleased | TaskRemoved
TASK_STEPS = (TaskAdded, TaskMoved, TaskEdited, TaskClaimed, TaskReleased, TaskRemoved)
_LONGEST_RUN = 7 * times.DAY  # how far back another run may have started, to be found still going


class Trail:
    """`meanwhile` has every line from the time of the run, whoever caused it."""

    def __init__(self, snap: Snapshot, run: Run) -> None:
        self._snap = snap
        self.run = run
        self._since = run.started - SKEW
        run_events = snap.ledger.events(runs.RUNS, run.id)
        # Its place in the journal. A run that is still going has no end.
        self._start_n = run_events[0].n
        self._end_n = run_events[-1].n if isinstance(run_events[-1], RunEnded) else None

        # With no upper bound, since a process that the run left behind may act after its end.
        self._own_lines = snap.journal.lines(Where({Event.in_run: run.id}, since=self._since))
        self.meanwhile = snap.journal.lines(
            Where(since=self._since, after_n=self._start_n, before_n=self._end_n)
        )
        self.founder_edits = FounderEdits(snap, run, self.meanwhile)
        self._own_lines += self._edits_by_hand()
        self._own_lines += self._consequences()
        self._own_lines.sort()
        self._own_ids = {line.id for line in self._own_lines}

    def caused(self, event: Event | Line) -> bool:
        return event.id in self._own_ids

    def own(self, *kinds: type[E]) -> list[E]:
        """The events of these kinds that the run caused, in order."""
        return self._read(self._own_lines, kinds)

    def during(self, *kinds: type[E]) -> list[E]:
        """Those that anyone caused while it was going."""
        return self._read(self.meanwhile, kinds)

    @cached_property
    def sent(self) -> list[str]:
        """Ids of signals, with those that followed from what it did."""
        promised = [draft.id for event in self.own(Sending) for draft in event.sends]
        # A follow-up that it met without promising it is another's, which was only written in its command.
        written = [event.signal for event in self.own(*MET) if not event.cause]
        return [key for key in dict.fromkeys([*written, *promised]) if inbox.get(self._snap, key)]

    @cached_property
    def consumed(self) -> list[str]:
        by_command = [event.signal for event in self.own(Consuming) if event.signal and event.shares]
        by_hand = [event.signal for event in self.own(SignalEdited) if event.status or event.done_by]
        return list(dict.fromkeys([*by_command, *by_hand]))

    @cached_property
    def task_steps(self) -> list[TaskStep]:
        return self._read(self._own_lines, TASK_STEPS)

    @cached_property
    def tasks(self) -> list[str]:
        return list(dict.fromkeys(step.task for step in self.task_steps))

    @cached_property
    def overlapping(self) -> list[RunStarted]:
        """The other runs that were going on its machine at some time while it was."""
        journal = self._snap.journal
        since = self.run.started - _LONGEST_RUN
        here: dict[object, object] = {RunStarted.machine: self.run.machine}
        started = journal.select(RunStarted, Where(here, since=since, before_n=self._end_n))
        over = {event.run for event in journal.select(RunEnded, Where(since=since, before_n=self._start_n))}
        return [event for event in started if event.run != self.run.id and event.run not in over]

    def _edits_by_hand(self) -> list[Line]:
        """An agent may also edit a signal's or a task's file. Housekeeping journals that, and names no run."""
        noticed = [line for line in self.meanwhile if line.actor == HOUSEKEEPER and "in_run" not in line.data]
        ids = self._signal_edit_ids(noticed) | self._task_edit_ids(noticed)
        return [line for line in noticed if line.id in ids]

    def _signal_edit_ids(self, noticed: list[Line]) -> set[str]:
        """With the closings that they brought about."""
        edits = [event for event in self._read(noticed, (*MET, SignalEdited)) if self._is_roles_edit(event)]
        edited_signals = {event.signal for event in edits if isinstance(event, SignalEdited)}
        closings = [event for event in self._read(noticed, (SignalClosed,)) if event.signal in edited_signals]
        return {event.id for event in (*edits, *closings)}

    def _task_edit_ids(self, noticed: list[Line]) -> set[str]:
        steps: list[TaskStep] = self._read(noticed, TASK_STEPS)
        by_hand = [step for step in steps if isinstance(step, TaskRemoved) or step.by_hand]
        # A task's file does not say who edited it, so any other run of the time may have.
        if not by_hand or self.overlapping:
            return set()
        return {step.id for step in by_hand if not self.founder_edits.doubt(f"{TASKS}/{step.task}.md")}

    def _is_roles_edit(self, event: SignalTerms) -> bool:
        """Whether it is a new signal in the role's name, or the role's share marked as done."""
        role = self.run.role
        signal = inbox.get(self._snap, event.signal)
        if not role or signal is None:
            return False
        if not isinstance(event, SignalEdited):
            return not event.cause and self._snap.team.find(signal.sender) == role
        if self.founder_edits.doubt(signal.path):
            return False
        marked = signal.to if event.status else event.done_by
        return bool(inbox.shares(self._snap, role, marked or ()))

    def _consequences(self) -> list[Line]:
        """What orgos did once it had ended."""
        ids = [*self._lapsed_lease_ids(), *self._slot_end_ids()]
        return self._snap.journal.lines(Where({Event.id: OneOf(ids)})) if ids else []

    def _lapsed_lease_ids(self) -> list[str]:
        """The events that took back a task which it still held."""
        leases = [claim.lease for claim in self.own(TaskClaimed)]
        if not leases:
            return []
        lapsed: dict[object, object] = {
            TaskReleased.lease: OneOf(leases),
            Event.actor: HOUSEKEEPER,
            Event.in_run: None,
        }
        return self._snap.journal.ids(TaskReleased, Where(lapsed, since=self._since))

    def _slot_end_ids(self) -> list[str]:
        """The end of a slot sends what its job emits, and counts as the doing of the slot's last run."""
        slot = self._snap.ledger.get(runs.SLOTS, runs.slot_id(self.run.job, self.run.slot or 0))
        launched = [run.id for run in slot.runs if run.outcome != "skipped"] if slot else []
        if not launched or launched[-1] != self.run.id:
            return []
        its_slot = {SlotEnded.job: self.run.job, SlotEnded.slot: self.run.slot}
        return self._snap.journal.ids(SlotEnded, Where(its_slot, since=self._since))

    def _read(self, lines: Iterable[Line], kinds: tuple[type[E], ...]) -> list[E]:
        return [event for line in lines if (event := self._snap.journal.read(line, kinds))]
