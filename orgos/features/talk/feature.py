"""Talking with a role: its last words stand in for a reply, and no request goes unanswered in silence."""

from __future__ import annotations

from typing import TYPE_CHECKING

from orgos.core.feature import Feature, override

if TYPE_CHECKING:
    from orgos.core.schedule.runs import Run
    from orgos.core.state.transaction import Transaction


class Talk(Feature):
    @override
    def run_ended(self, tx: Transaction, run: Run) -> None:
        if run.role:
            from orgos.features.talk import endings

            endings.answer_or_report(tx, run)
