"""All that the brakes feature does to a company."""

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
    def request_for_signal(self, role: str) -> Request | None:
        from orgos.core.schedule.requests import Request

        return Request(role=role, why="wake")

    @override
    def time_limit(self, run: Run) -> float | None:
        seconds = run.data.get("max_seconds")  # what the budgets had left when it started
        return seconds if isinstance(seconds, int | float) else None

    @override
    def is_paused(self, snap: Snapshot, job: str) -> bool:
        from orgos.features.brakes import brakes

        return brakes.is_paused(snap, job)

    @override
    def queue_items(self, snap: Snapshot) -> Iterable[Item]:
        from orgos.features.brakes import brakes

        yield from brakes.items(snap)

    @override
    def arrange_queue(self, snap: Snapshot, items: list[Item]) -> list[Item]:
        from orgos.features.brakes import brakes

        return brakes.arrange(snap, items)

    @override
    def requests(self, snap: Snapshot) -> Iterable[Request]:
        from orgos.features.brakes import wakes

        yield from wakes.requests(snap)

    @override
    def veto(self, snap: Snapshot, request: Request) -> Veto | None:
        from orgos.features.brakes import guard

        return guard.veto(snap, request)

    @override
    def after_step(self, tx: Transaction) -> None:
        from orgos.features.brakes import guard

        guard.step(tx)

    @override
    def run_blocked(self, tx: Transaction, request: Request) -> None:
        from orgos.features.brakes import budgets

        budgets.blocked(tx, request)

    @override
    def run_data(self, snap: Snapshot, request: Request) -> JsonObject:
        from orgos.features.brakes import budgets, loops, wakes

        data: dict[str, object] = {}
        data.update(budgets.reserve(snap, request))
        data.update(wakes.reserve(snap, request))
        data.update(loops.reserve(snap, request))
        return data

    @override
    def run_started(self, tx: Transaction, run: Run) -> None:
        from orgos.features.brakes import loops, storms

        loops.started(tx, run)
        storms.started(tx, run)

    @override
    def run_ended(self, tx: Transaction, run: Run) -> None:
        from orgos.features.brakes import budgets, failures, wakes

        budgets.ended(tx, run)
        wakes.ended(tx, run)
        failures.ended(tx, run)

    @override
    def problems(self, snap: Snapshot) -> Iterable[Problem]:
        from orgos.features.brakes import limits

        yield from limits.problems(snap)
