"""A decision that the founder answered differently on two clones, before they had synced.

`record.py` decides which verdict stands. Here the askers are left with that one alone, and the founder is told.
"""

from contextlib import suppress
from typing import NamedTuple

from orgos.core.signals import inbox
from orgos.core.signals.drafts import Draft
from orgos.core.signals.events import SignalConsumed
from orgos.core.state.roles import FOUNDER
from orgos.core.state.transaction import HOUSEKEEPER, Transaction
from orgos.features.decisions import record
from orgos.features.decisions.events import DecisionApproved, DecisionDisputed, DecisionRejected
from orgos.features.decisions.record import Decision, State
from orgos.features.decisions.verdicts import SIGNAL_TYPE, verdict_draft
from orgos.files.errors import OrgosError
from orgos.files.ledger import Topic


class _Verdict(NamedTuple):
    state: State
    option: int | None
    note: str
    always: bool


class _Dispute(NamedTuple):
    verdicts: tuple[_Verdict, ...] = ()  # no two alike
    told: int = 1  # how many of them the askers and the founder have been told of


def resolve(tx: Transaction) -> None:
    for decision_id, dispute in list(tx.ledger.live(_DISPUTES).items()):
        if decision := record.get(tx, decision_id):
            _resolve(tx, decision, dispute.verdicts)


def _resolve(tx: Transaction, decision: Decision, verdicts: tuple[_Verdict, ...]) -> None:
    # The file comes first and the event last, so that the next command finishes what a crash cuts short.
    summary = _summary(decision, verdicts)
    with suppress(OrgosError):  # the file is only a copy
        section = f"\n## The verdict that stands\n{_one_line(decision, _standing(decision))}\n"
        tx.edit(decision.path, lambda page: page if page.endswith(section) else page + section)
    tx.record_housekeeping(
        SignalConsumed(signal=signal.id, shares=signal.waiting, note="A later signal has the verdict.")
        for signal in inbox.pending(tx)
        if signal.type == SIGNAL_TYPE and signal.cause == decision.id
    )
    roles = [role for asker in decision.askers if (role := tx.team.find(asker))]
    drafts = [
        *(_to_asker(decision, role, summary) for role in roles),
        _to_founder(decision, verdicts, summary),
    ]
    # With one cause and rule, clones that each notice the dispute send the same signals.
    sends = tuple(draft._replace(cause=decision.id, rule=f"{len(verdicts)} verdicts") for draft in drafts)
    tx.record_housekeeping([DecisionDisputed(decision=decision.id, verdicts=len(verdicts), sends=sends)])


def _standing(decision: Decision) -> _Verdict:
    return _Verdict(state=decision.state, option=decision.option, note=decision.note, always=decision.always)


def _one_line(decision: Decision, verdict: _Verdict) -> str:
    as_given = decision._replace(state=verdict.state, option=verdict.option, always=verdict.always)
    if verdict.option and verdict.option <= len(decision.question.options):
        return f"{as_given.verdict_label}, option {verdict.option}: {as_given.choice}"
    return as_given.verdict_label


def _summary(decision: Decision, verdicts: tuple[_Verdict, ...]) -> str:
    standing = _standing(decision)
    paragraphs = []
    for verdict in sorted(verdicts, key=lambda verdict: verdict != standing):
        label = "This stands" if verdict == standing else "This does not"
        paragraphs.append(f"{label}: {_one_line(decision, verdict)}")
        if verdict.note:
            paragraphs.append(f"Its note: {verdict.note}")
    return "\n\n".join(paragraphs)


def _to_asker(decision: Decision, role: str, summary: str) -> Draft:
    if decision.state == "rejected":
        next_step = "Do not go ahead. If you have begun, stop, and tell the founder what was done."
    else:
        next_step = "Go by the one that stands. If you have acted on another, tell the founder what was done."
    opening = f"The founder answered on two machines, differently: {decision.question.title}"
    return verdict_draft(decision, role, [opening, summary, next_step])


def _to_founder(decision: Decision, verdicts: tuple[_Verdict, ...], summary: str) -> Draft:
    paragraphs = [f"You answered on two machines before they had synced: {decision.question.title}", summary]
    if decision.askers:
        paragraphs.append("Told " + ", ".join(decision.askers) + " which one stands.")
    if decision.state == "rejected" and any(verdict.state == "approved" for verdict in verdicts):
        paragraphs.append(
            "What the approval has set off already, such as a change to a file, is not undone. Look at it."
        )
    what_stands = f"option {decision.option} stands" if decision.option else f"it stands {decision.state}"
    return Draft(
        type="conflict",
        to=(FOUNDER,),
        title=f"Two answers, and {what_stands}: {decision.question.title}",
        body="\n\n".join(paragraphs),
        priority="high",
        sender=HOUSEKEEPER,
    )


_DisputeEvent = DecisionApproved | DecisionRejected | DecisionDisputed


def _fold(dispute: _Dispute | None, event: _DisputeEvent, decision_id: str) -> _Dispute:
    dispute = dispute or _Dispute()
    if isinstance(event, DecisionDisputed):
        return dispute._replace(told=max(dispute.told, event.verdicts))
    state: State = "approved" if isinstance(event, DecisionApproved) else "rejected"
    verdict = _Verdict(state=state, option=event.option, note=event.note or "", always=bool(event.always))
    if event.actor != FOUNDER or verdict in dispute.verdicts:
        return dispute
    return dispute._replace(verdicts=(*dispute.verdicts, verdict))


_DISPUTES: Topic[_Dispute, _DisputeEvent] = Topic(
    name="disputed decisions",
    events=(DecisionApproved, DecisionRejected, DecisionDisputed),
    keys=lambda event: [event.decision],
    fold=_fold,
    live=lambda dispute: len(dispute.verdicts) > dispute.told,
)
