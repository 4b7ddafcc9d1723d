"""What becomes of the founder's requests when a run that had them ends."""

from orgos.core.runner import logs
from orgos.core.schedule import forecast, jobs, runs
from orgos.core.schedule.runs import Run, read_data
from orgos.core.signals import actions, inbox, routing, threads
from orgos.core.signals.drafts import Draft
from orgos.core.signals.lifecycle import Signal
from orgos.core.state.events import RoleBooted
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot, command
from orgos.core.state.transaction import Transaction
from orgos.features.talk import turns
from orgos.features.talk.events import TalkRun, TalkUnanswered
from orgos.files.queries import Where

_LONGEST_ANSWER = 200_000  # characters, which fit in a signal in any script


def answer_or_report(tx: Transaction, run: Run) -> None:
    """Send the run's last words as its reply if it sent none, and tell the founder of each request still open."""
    requests = _requests_of(tx, run)
    if _has_own_agenda(tx, run):
        # A request that wakes the role gets a run of its own next, which answers or reports it.
        role = tx.team.roles.get(run.role)
        requests = [request for request in requests if not (role and forecast.wakes(tx, request, role))]
    turn = _turn_being_answered(tx, run, requests)
    if turn and not turns.answers_to(tx, turn):
        _answer_with_last_words(tx, run, turn)
    for request in requests:
        _report_if_open(tx, run, request.id)


def describe_ending(run: Run) -> str:
    """Why a run gave no answer."""
    if run.outcome == "ok":
        return f"its run {run.id} ended without one"
    reason = f" ({run.reason})" if run.reason else ""
    return f"its run {run.id} ended as {run.outcome}{reason}"


def _has_own_agenda(snap: Snapshot, run: Run) -> bool:
    """A turn in a meeting, or in a job such as the garden, is not expected to work through the inbox."""
    job = snap.memo(jobs.usable).get(run.job)
    return run.why == "meeting" or bool(job and job.do)


def _requests_of(snap: Snapshot, run: Run) -> list[Signal]:
    """The founder's requests that the run was given. One that never booted had all those that waited."""
    # The time only narrows the search, and has a second to spare.
    boots = snap.journal.select(RoleBooted, Where({RoleBooted.run: run.id}, since=run.started - 1))
    if boots:
        ids = [signal_id for boot in boots for signal_id in boot.signals]
    else:
        ids = [signal.id for signal in inbox.open_for(snap, run.role)]
    if turn := read_data(snap, run, TalkRun).talk_turn:
        ids.append(turn)  # its prompt had it, even if a full inbox kept it out of the boot's signals
    signals = (inbox.get(snap, signal_id) for signal_id in dict.fromkeys(ids))
    return [signal for signal in signals if signal and threads.is_founders_request(snap, signal)]


def _turn_being_answered(snap: Snapshot, run: Run, requests: list[Signal]) -> Signal | None:
    """The turn that the run's last words are for. A job's are about something else."""
    if run.outcome != "ok":
        return None
    if turn := read_data(snap, run, TalkRun).talk_turn:
        return inbox.get(snap, turn)
    if run.why != "wake":
        return None
    founders_turns = [request for request in requests if turns.is_conversation(snap, request)]
    # Turns that were taken in the same second are told apart by their place in the thread.
    return max(founders_turns, key=lambda turn: (turn.created, len(threads.before(snap, turn))), default=None)


def _answer_with_last_words(tx: Transaction, run: Run, turn: Signal) -> None:
    # The journal has only the end of the output.
    words = logs.read_output(runs.folder(tx.clone.own, run.id)) or run.output
    if not words.strip():
        return
    if len(words) > _LONGEST_ANSWER:
        whole = command("runs show", run.id)
        words = f"{words[:_LONGEST_ANSWER]}\n\n(Cut here. Read it whole: `{whole}`)"
    shares = _open_shares(tx, run, turn.id)
    tx.record(actions.reply_event(turn, run.role, (FOUNDER,), words.strip(), shares or None))
    tx.housekeep()  # writes the reply


def _report_if_open(tx: Transaction, run: Run, request_id: str) -> None:
    """Once for each request. Like any escalation, the notice closes by itself when the request is handled."""
    request = inbox.get(tx, request_id)
    if not request or not _open_shares(tx, run, request_id):
        return
    notice = Draft(
        type=routing.ESCALATION,
        to=(FOUNDER,),
        title=f"No answer from {run.role} yet: {request.title}",
        body=f"{run.role} gave you no answer: {describe_ending(run)}. Your request stays in its inbox.",
        priority="high",
        sender=run.role,  # so that what the founder answers goes to the role
    ).after(request, rule="unanswered")
    if not inbox.get(tx, notice.id):
        tx.record_housekeeping(
            [TalkUnanswered(role=run.role, request=request_id, run=run.id, sends=(notice,))]
        )


def _open_shares(snap: Snapshot, run: Run, signal_id: str) -> tuple[str, ...]:
    """Empty once the role has consumed, forwarded or snoozed it."""
    signal = inbox.get(snap, signal_id)
    if not signal or signal.state(snap.now) != "open":
        return ()
    return inbox.shares(snap, run.role, signal.awake(snap.now))
