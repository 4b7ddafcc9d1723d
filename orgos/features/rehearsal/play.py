"""The days ahead, played by the real scheduler with agents that consume their inbox and do nothing else."""

import math
from typing import NamedTuple

from orgos.core.schedule import dispatch, runs
from orgos.core.schedule.dispatch import Result
from orgos.core.schedule.events import SlotEnded
from orgos.core.schedule.requests import Request
from orgos.core.schedule.runs import RUNS, SLOTS, Run
from orgos.core.signals import actions, inbox
from orgos.core.signals.events import SignalConsumed
from orgos.core.signals.lifecycle import Signal
from orgos.features import meetings
from orgos.features.brakes.events import Reservation
from orgos.features.brakes.limits import Measure
from orgos.features.brakes.spend import ACCOUNTS, Tally
from orgos.features.brakes.state import active_brakes
from orgos.features.rehearsal import findings
from orgos.features.rehearsal.findings import Finding, LateSignal
from orgos.features.rehearsal.simulation import Simulation
from orgos.features.serve import timetable
from orgos.files import times


class _PlayedRun(NamedTuple):
    ends: float
    signals: list[Signal]  # its role's inbox at its start


class Play:
    """A run takes as long and costs as much as its role's have on average, or else nothing that is known."""

    def __init__(self, simulation: Simulation) -> None:
        self._simulation = simulation
        self._start = simulation.now
        self._real_spending = {
            role: account.total() for role, account in simulation.ledger.live(ACCOUNTS).items()
        }
        self._going: dict[str, _PlayedRun] = {}
        self._brake_findings: dict[str, Finding] = {}  # by the brake's id
        self._late_signals: list[LateSignal] = []
        self._end_real_work()
        self._real_runs = {run.id for run in runs.history(simulation, self._start)}

    def advance_to(self, end: float) -> None:
        """Step as `serve` would, moving the clock straight to the next instant at which anything happens."""
        simulation = self._simulation
        while simulation.now < end:
            self._finish_runs(ending_by=simulation.now)
            simulation.housekeep()
            dispatch.step(simulation, math.inf, lambda run: True, self._launch)
            self._note_brakes()
            ends_of_runs = [run.ends for run in self._going.values()]
            simulation.move_clock(min(end, timetable.next_instant(simulation) or end, *ends_of_runs))
        self._finish_runs(ending_by=math.inf)

    def played_runs(self) -> list[Run]:
        return [run for run in runs.history(self._simulation, self._start) if run.id not in self._real_runs]

    def findings(self) -> list[Finding]:
        missed_slas = findings.missed_slas(self._simulation, self._late_signals, self._start)
        return [*self._brake_findings.values(), *missed_slas]

    def average(self, role: str, measure: Measure) -> float | None:
        """What one of the role's real runs has taken. None where none has reported it."""
        return self._real_spending.get(role, Tally()).mean(measure)

    def _end_real_work(self) -> None:
        """The runs and slots that are going in the real company would never end here, and would block their jobs."""
        simulation = self._simulation
        for run in list(simulation.ledger.live(RUNS).values()):
            dispatch.finish(simulation, run, Result("ok"))
        for slot in list(simulation.ledger.live(SLOTS).values()):
            simulation.record(SlotEnded(job=slot.job, slot=slot.at, outcome="skipped"))

    def _launch(self, run: Run, request: Request) -> None:
        usual_seconds = (self.average(run.role, "minutes") or 0) * times.MINUTE
        seconds = min(usual_seconds, Reservation.load(run.data).max_seconds or 0)
        self._going[run.id] = _PlayedRun(
            ends=round(run.started + seconds, ndigits=3),  # the journal keeps milliseconds
            signals=inbox.open_for(self._simulation, run.role) if run.role else [],
        )
        if run.job and not seconds:
            self._finish_runs(ending_by=self._simulation.now)  # its slot then ends in this same step

    def _finish_runs(self, ending_by: float) -> None:
        for key in [key for key, played in self._going.items() if played.ends <= ending_by]:
            run = self._simulation.ledger.live(RUNS)[key]
            self._consume(run.role, self._going.pop(key).signals)
            tokens = self.average(run.role, "tokens")
            result = Result(
                outcome="ok",
                output="More." if run.why == meetings.WHY else "",  # at worst, no member ever passes
                tokens=None if tokens is None else round(tokens),
                cost_usd=self.average(run.role, "usd"),
            )
            dispatch.finish(self._simulation, run, result)

    def _consume(self, role: str, signals: list[Signal]) -> None:
        """Consume those of the signals that still wait on the role."""
        simulation = self._simulation
        pending = {signal.id: signal for signal in inbox.pending(simulation)}
        still_open = [pending[signal.id] for signal in signals if signal.id in pending]
        consumed = []
        simulation.actor = role
        for signal in still_open:
            if not inbox.shares(simulation, role, signal.waiting):
                continue
            consumed.append(SignalConsumed(signal=signal.id, shares=actions.own_shares(simulation, signal)))
            if signal.due < simulation.now:
                self._late_signals.append(LateSignal(signal=signal, recipient=role, consumed=simulation.now))
        simulation.record(*consumed)
        simulation.actor = ""

    def _note_brakes(self) -> None:
        """The first time that each comes on is the one to report."""
        for key, brake in active_brakes(self._simulation).items():
            if brake.kind == "budget":
                message = (
                    f"From {self._simulation.when(brake.since)}: {brake.text} Raise it, or run less often."
                )
                self._brake_findings.setdefault(key, Finding("budget", message))
            elif brake.kind == "file":
                self._brake_findings.setdefault(key, Finding("file", brake.remedy))
