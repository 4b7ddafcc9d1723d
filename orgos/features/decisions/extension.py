"""What another feature can add to decisions: acting on verdicts, and checking proposed files."""

from __future__ import annotations

from typing import TYPE_CHECKING

from orgos.core.state.features import BaseFeature

if TYPE_CHECKING:
    from collections.abc import Iterable

    from orgos.core.state.snapshot import Snapshot
    from orgos.core.state.transaction import Transaction
    from orgos.features.decisions.record import Decision, Question
    from orgos.files.errors import Problem


class DecisionFeature(BaseFeature):
    """A feature inherits this beside `Feature`.

    It asks through `asking.ask`, with a `Question.kind` of its own, and puts in `Question.data` all that it will
    need in order to act.
    """

    def apply_verdict(self, tx: Transaction, decision: Decision) -> None:
        """Act on an approval or a rejection. Every verdict comes here, so look at the question's kind first.

        The verdict is journalled afterwards. So raising OrgosError refuses it and leaves the decision waiting,
        and after a crash the same verdict may come again.
        """

    def approval_outcome(self, snap: Snapshot, question: Question) -> str:
        """What holds once a question of its own kind is approved, as in `roles/cmo.md has the proposed text`.

        Raise OrgosError where `apply_verdict` would refuse, so that the founder is not offered an approval.
        """
        return ""

    def check_proposal(self, path: str, content: str) -> Iterable[Problem]:
        """What would be wrong with a proposed file."""
        return ()
