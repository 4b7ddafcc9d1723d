"""What follows from a checklist: a pass is silent, and a failure goes to its author and then to the founder."""

import os
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple, TypedDict

from orgos.core.boot.parts import Subject
from orgos.core.reports.items import Answer, Choice, Item
from orgos.core.signals import actions, inbox
from orgos.core.signals.drafts import Draft
from orgos.core.signals.events import SignalConsumed
from orgos.core.signals.lifecycle import Signal
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import HOUSEKEEPER, Transaction
from orgos.features.deliverables.events import (
    ChecklistFailed,
    ChecklistPassed,
    ChecklistResult,
    ChecklistWaived,
)
from orgos.files import text
from orgos.files.ledger import Topic

_SIGNAL_TYPE = "checklist"
_AUTHOR = "author"
_FAILURES_BEFORE_FOUNDER = 2  # in a row
_KEPT_LENGTH = 20_000  # characters of the work that the journal and a signal carry
_ATTEMPT_ID_BYTES = 5


class Work(NamedTuple):
    """The text that a checklist judges."""

    text: str
    path: str = ""  # from the root, where it is a file of its own
    file_digest: str = ""


class ResultJson(TypedDict):
    checklist: str
    passed: bool
    failures: list[str]
    score: float | None


class Result(NamedTuple):
    checklist: str
    work: Work
    failures: list[str]
    score: float | None = None
    clears: tuple[str, ...] = ()  # the gate's rules that a pass lifts

    def as_json(self) -> ResultJson:
        return ResultJson(
            checklist=self.checklist, passed=not self.failures, failures=self.failures, score=self.score
        )


class _ResultFields(TypedDict):
    """What the event of a pass and that of a failure have in common."""

    role: str
    checklist: str
    work: str | None
    file_digest: str | None
    digest: str
    text: str | None
    score: float | None
    clears: tuple[str, ...] | None
    signal: str | None
    shares: tuple[str, ...] | None


def _fold_failures(count: int | None, event: ChecklistResult, role: str) -> int:
    if isinstance(event, ChecklistFailed):
        return (count or 0) + 1
    return 0


_FAILURES_IN_A_ROW: Topic[int, ChecklistResult] = Topic(
    name="checklist failures",
    events=(ChecklistFailed, ChecklistPassed, ChecklistWaived),
    keys=lambda event: [event.role],
    fold=_fold_failures,
    live=lambda count: count > 0,
)


def is_waived(snap: Snapshot, role: str, work: Work) -> bool:
    digest = text.digest(work.text)
    return bool(snap.latest(ChecklistWaived, {ChecklistWaived.role: role, ChecklistWaived.digest: digest}))


def record(tx: Transaction, result: Result) -> None:
    """Journal the actor's result. Either way it consumes the author's signal about the last failure."""
    work = result.work
    last_failure = inbox.with_key(tx, _signal_key(tx.actor, reader=_AUTHOR))
    fields = _ResultFields(
        role=tx.actor,
        checklist=result.checklist,
        work=work.path or None,
        file_digest=work.file_digest or None,
        digest=text.digest(work.text),
        text=work.text if len(work.text) <= _KEPT_LENGTH else None,
        score=result.score,
        clears=result.clears or None,
        signal=last_failure.id if last_failure else None,
        shares=last_failure.waiting if last_failure else None,
    )
    if result.failures:
        attempt = f"{_SIGNAL_TYPE}-{os.urandom(_ATTEMPT_ID_BYTES).hex()}"
        sends = _failure_signals(tx, result, attempt)
        tx.record(ChecklistFailed(attempt=attempt, failures=tuple(result.failures), sends=sends, **fields))
    else:
        tx.record(ChecklistPassed(**fields))
        _withdraw_from_founder(tx, work)


def subjects(snap: Snapshot, signal: Signal) -> Iterator[Subject]:
    """The text that failed, for its author. The founder's signal has it in its body."""
    failure = snap.latest(ChecklistFailed, {ChecklistFailed.attempt: signal.cause})
    if failure and failure.text and FOUNDER not in signal.to:
        yield Subject(title="The text that failed", text=failure.text, path=failure.work or "")


def offer_waivers(snap: Snapshot, items: list[Item]) -> list[Item]:
    """The queue, in which the founder's `yes` to a failure accepts that very text."""
    return [_with_waiver(snap, item) if item.kind == _SIGNAL_TYPE else item for item in items]


def _signal_key(role: str, *, reader: str) -> str:
    """The key by which a role's failures keep at most one signal open for the author, and one for the founder."""
    return f"{_SIGNAL_TYPE} {role} {reader}"


def _failure_signals(tx: Transaction, result: Result, attempt: str) -> tuple[Draft, ...]:
    role = tx.actor
    name = result.work.path or text.one_line(result.work.text, limit=50)
    listed = "\n".join(f"- {failure}" for failure in result.failures)
    to_author = Draft(
        type=_SIGNAL_TYPE,
        to=(role,),
        title=f"Failed the checklist {result.checklist}: {name}",
        body=f"{listed}\n\nMend it, and check it again.",
        sender=HOUSEKEEPER,
        key=_signal_key(role, reader=_AUTHOR),
        cause=attempt,
    )
    # One more, since this failure is not journalled yet.
    in_a_row = tx.ledger.live(_FAILURES_IN_A_ROW).get(role, 0) + 1
    if in_a_row < _FAILURES_BEFORE_FOUNDER:
        return (to_author,)
    choice = "Answer yes to accept it as it stands, or say what to change."
    to_founder = to_author._replace(
        to=(FOUNDER,),
        title=f"{role} failed the checklist {result.checklist} {in_a_row} times running: {name}",
        body=f"{listed}\n\n{choice}\n\n{result.work.text[:_KEPT_LENGTH]}",
        sender=role,
        key=_signal_key(role, reader=FOUNDER),
    )
    return to_author, to_founder


def _withdraw_from_founder(tx: Transaction, passed: Work) -> None:
    """The founder need not hear of a failure that has been mended. The pass of another file mends nothing."""
    signal = inbox.with_key(tx, _signal_key(tx.actor, reader=FOUNDER))
    if not signal:
        return
    failure = tx.latest(ChecklistFailed, {ChecklistFailed.attempt: signal.cause})
    if failure and (failure.work or "") == passed.path:
        tx.record(SignalConsumed(signal=signal.id, shares=signal.waiting, note="It has passed since."))


def _failure_of(snap: Snapshot, item: Item) -> ChecklistFailed | None:
    """None for a signal that only has this type, such as one written by hand."""
    signal = inbox.find(snap, item.id)
    return snap.latest(ChecklistFailed, {ChecklistFailed.attempt: signal.cause})


def _with_waiver(snap: Snapshot, item: Item) -> Item:
    failure = _failure_of(snap, item)
    if not failure:
        return item
    effect = f"Accepts this very text though it fails the checklist, and tells {failure.role}."
    if failure.clears:
        effect += f" The gate then lets {failure.role} publish it once, without asking you."
    accept = Choice(verb="yes", label="Accept as it stands", effect=effect)
    others = [choice for choice in item.choices if choice.verb != "yes"]
    # `blocks` lifts it in the queue, since its author cannot go on until it is answered.
    return item._replace(
        apply_answer=partial(_apply_answer, item, failure), choices=(accept, *others), blocks=1
    )


def _apply_answer(item: Item, failure: ChecklistFailed, tx: Transaction, answer: Answer) -> str:
    """Any answer but `yes` is applied as it would be to any signal."""
    if answer.verb != "yes":
        return item.apply_answer(tx, answer)
    signal = inbox.find(tx, item.id)
    reply = Draft(
        type="reply",
        to=(failure.role,),
        title=f"Re: {signal.title}",
        body=f"The founder accepts this text as it stands, so it now passes. {answer.text}",
        sender=FOUNDER,
        wake=True,
    )
    waiver = ChecklistWaived(
        role=failure.role,
        checklist=failure.checklist,
        work=failure.work,
        file_digest=failure.file_digest,
        digest=failure.digest,
        text=failure.text,
        clears=failure.clears,
        signal=signal.id,
        shares=actions.own_shares(tx, signal),
        sends=(reply.after(signal, rule="waived"),),
    )
    tx.record(waiver)
    return f"Accepted as it stands. Told {failure.role}."
