"""Brakes stop a company from running away: budgets, pauses, loops, storms and failures. Wakes start a role early."""

from __future__ import annotations

from typing import TYPE_CHECKING

from orgos.core.feature import Feature, override

if TYPE_CHECKING:
    from collections.abc import Iterable

    from orgos.core.reports.items import Item
    from orgos.core.schedule.requests import Request, Veto
    from orgos.core.schedule.runs import Run
    from orgos.core.state.keys import FileKeys
    from orgos.core.state.snapshot import Snapshot
    from orgos.core.state.transaction import Transaction
    from orgos.files.errors import Problem
    from orgos.files.events import Event
    from orgos.files.queries import Where
    from orgos.files.stored import JsonObject


class Brakes(Feature):
    @override
    def file_keys(self) -> Iterable[FileKeys]:
        from orgos.core.state import keys
        from orgos.core.state.keys import FileKeys
        from orgos.features.brakes import limits

        yield FileKeys(keys.COMPANY, limits.CompanyKeys)
        yield FileKeys(keys.ROLE, limits.RoleKeys)

    @override
    def take_back(self, tx: Transaction, ahead: Where) -> Iterable[Event]:
        from orgos.features.brakes import wrong_clock

        return wrong_clock.void_events(tx, ahead)

    @override
    def role_retired(self, tx: Transaction, role: str) -> None:
        from orgos.features.brakes import state

        for brake in list(state.active_brakes(tx).values()):
            if f"role:{role}" in brake.targets:
                state.lift_brake(tx, brake)

    @override
    def request_for_signal(self, role: str) -> Request | None:
        from orgos.core.schedule.requests import Request

        return Request(role=role, why="wake")

    @override
    def time_limit(self, run: Run) -> float | None:
        from orgos.features.brakes.events import Reservation

        return Reservation.load(run.data).max_seconds  # what the budgets had left when it started

    @override
    def paused_jobs(self, snap: Snapshot) -> Iterable[str]:
        from orgos.features.brakes import state

        return state.paused_jobs(snap)

    @override
    def pauses_everything(self, snap: Snapshot) -> bool:
        from orgos.features.brakes import state

        return state.PAUSE_OF_ALL in state.active_brakes(snap)

    @override
    def queue_items(self, snap: Snapshot) -> Iterable[Item]:
        if not snap.journal.has_any("brake."):  # a company that never had one is spared the import
            return ()
        from orgos.features.brakes import queue

        return queue.queue_items(snap)

    @override
    def arrange_queue(self, snap: Snapshot, items: list[Item]) -> list[Item]:
        if not snap.journal.has_any("brake."):
            return items
        from orgos.features.brakes import queue

        return queue.drop_notices(snap, items)

    @override
    def requests(self, snap: Snapshot) -> Iterable[Request]:
        from orgos.features.brakes import wakes

        return wakes.requests(snap)

    @override
    def veto(self, snap: Snapshot, request: Request) -> Veto | None:
        from orgos.features.brakes import vetoes

        return vetoes.veto(snap, request)

    @override
    def after_step(self, tx: Transaction) -> None:
        from orgos.features.brakes import upkeep

        upkeep.update_brakes(tx)

    @override
    def run_blocked(self, tx: Transaction, request: Request) -> None:
        from orgos.features.brakes import budgets

        budgets.brake_blocked_role(tx, request)

    @override
    def run_data(self, snap: Snapshot, request: Request) -> JsonObject:
        from orgos.features.brakes import budgets, loops, wakes

        return {
            **budgets.reserve(snap, request).dump(),
            **wakes.waking_signals(snap, request).dump(),
            **loops.lineage(snap, request).dump(),
        }

    @override
    def run_started(self, tx: Transaction, run: Run) -> None:
        from orgos.features.brakes import loops, storms

        loops.brake_if_loop(tx, run)
        storms.brake_if_storm(tx, run)

    @override
    def run_ended(self, tx: Transaction, run: Run) -> None:
        from orgos.features.brakes import budgets, refusals, wakes

        budgets.report_overspending(tx, run)
        wakes.record_if_unanswered(tx, run)
        refusals.brake_or_lift(tx, run)

    @override
    def failure_signal_types(self, snap: Snapshot) -> Iterable[str]:
        return ("brake",)

    @override
    def problems(self, snap: Snapshot) -> Iterable[Problem]:
        from orgos.features.brakes import limits

        if snap.journal.has_any("run."):
            from orgos.features.brakes import spend

            # Folding finds each damaged line whose run the budgets do not count, and the core then names it.
            snap.ledger.live(spend.ACCOUNTS)
        return limits.problems(snap)
