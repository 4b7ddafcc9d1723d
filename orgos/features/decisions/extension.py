"""What another feature can add to decisions."""

from __future__ import annotations

from typing import TYPE_CHECKING

from orgos.core.state.features import BaseFeature

if TYPE_CHECKING:
    from collections.abc import Iterable

    from orgos.core.state.transaction import Transaction
    from orgos.features.decisions.record import Decision
    from orgos.files.errors import Problem


class DecisionFeature(BaseFeature):
    def apply_verdict(self, tx: Transaction, decision: Decision) -> None:
        """Act on a verdict of one of its own kinds, before that is journalled. Raise OrgosError to refuse it."""

    def check_proposal(self, path: str, content: str) -> Iterable[Problem]:
        """What would be wrong with a proposed file."""
        return ()
