"""Asking before deciding: the founder's questions and the roles' answers, as signals in the decision's thread."""

from orgos.core.reports.items import Turn
from orgos.core.schedule import forecast
from orgos.core.signals import actions, inbox
from orgos.core.signals.drafts import Draft
from orgos.core.signals.events import SignalConsumed
from orgos.core.signals.lifecycle import THREADS, Signal
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot, command
from orgos.core.state.transaction import Transaction
from orgos.features.decisions import record
from orgos.features.decisions.events import DecisionQueried
from orgos.features.decisions.record import Decision
from orgos.files import text
from orgos.files.errors import OrgosError


def ask(tx: Transaction, decision: Decision, words: str) -> str:
    """Send the founder's question to those who asked for the decision, and say what was done."""
    question = actions.checked_note(words)
    if not question:
        raise OrgosError("the question is empty. Write it like: ask what would it cost?")
    roles = record.roles_to_tell(tx, decision)
    if not roles:
        raise OrgosError("no role asked for this decision, so there is nobody to ask. Nothing was changed.")
    names = ", ".join(roles)
    if decision.queries and decision.queries[-1].text == question and _yet_to_answer(tx, decision):
        return f"That question is with {names} already. The decision still waits."
    draft = _question_signal(decision, roles, question)
    tx.record(DecisionQueried(decision=decision.id, text=question, sends=(draft,)))
    tx.housekeep()  # writes the signal, so that the founder can be told when it will be read
    sentences = [f"Asked {names}. Nothing is decided, and the answer will show under this item."]
    if signal := inbox.get(tx, draft.id):
        sentences += forecast.describe_delivery(tx, signal)
    return "\n".join(sentences)


def turns(snap: Snapshot, decision: Decision) -> tuple[Turn, ...]:
    """Oldest first."""
    questions = {query.signal: query.text for query in decision.queries}
    found = []
    for signal in _thread(snap, decision):
        if signal.id in questions:
            found.append(Turn(speaker=FOUNDER, text=questions[signal.id]))
        elif signal.type == "reply" or _is_answer(signal):
            found.append(Turn(speaker=signal.sender, text=inbox.body(snap, signal) or signal.title))
    return tuple(found)


def standing(snap: Snapshot, decision: Decision) -> str:
    """A few words on what has become of the founder's last question."""
    if roles := _yet_to_answer(snap, decision):
        return "your question is with " + ", ".join(roles)
    last = decision.queries[-1].signal
    if any(_is_answer(signal) and signal.cause == last for signal in _thread(snap, decision)):
        return "your question is answered"
    return "your question was closed with no answer"


def take_in_answers(tx: Transaction, decision: Decision) -> None:
    """Consume the answers for the founder, who reads them under the decision and need not settle each."""
    note = f"Shown under the decision {decision.id}."
    tx.record_housekeeping(
        SignalConsumed(signal=signal.id, shares=(FOUNDER,), note=note)
        for signal in _thread(tx, decision)
        if _is_answer(signal) and FOUNDER in signal.waiting and not signal.end
    )


def _thread(snap: Snapshot, decision: Decision) -> list[Signal]:
    ids = dict.fromkeys(snap.ledger.get(THREADS, decision.id) or ())  # two clones may each have met one
    return [signal for signal_id in ids if (signal := inbox.get(snap, signal_id))]


def _is_answer(signal: Signal) -> bool:
    """A reply to the founder. Anything else in the thread, such as an escalation, stays an item of its own."""
    return signal.type in ("reply", "deliverable") and FOUNDER in signal.to


def _yet_to_answer(snap: Snapshot, decision: Decision) -> list[str]:
    signal = inbox.get(snap, decision.queries[-1].signal)
    if signal is None:  # a crash came before its file was written
        return list(decision.askers)
    return inbox.waiting_on(snap, signal) if signal.state(snap.now) in ("open", "scheduled") else []


def _question_signal(decision: Decision, roles: tuple[str, ...], question: str) -> Draft:
    title = text.sentence(decision.question.title)
    show_command = command("decision show", decision.id)
    paragraphs = [
        f"Before deciding, the founder asks:\n{text.quoted(question)}",
        f"The decision: {title} In full: `{show_command}`",
        "This is no verdict, so do not go ahead. Reply to this signal with your answer.",
    ]
    return Draft(
        type="request",  # as from `orgos tell`, so that a note or a deliverable comes back as a reply too
        to=roles,
        title=f"Question on: {decision.question.title}",
        body="\n\n".join(paragraphs),
        priority="high",
        sender=FOUNDER,
        wake=True,
        cause=decision.id,
        # With the text in it, two clones that each ask something else send two signals.
        rule=f"question {len(decision.queries)} {text.digest(question)}",
        thread=decision.id,
        hops=1,
    )
