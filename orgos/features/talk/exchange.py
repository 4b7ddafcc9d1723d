"""One exchange of `orgos talk`: say something, run the role when it is free, and collect its answer."""

import time
from collections.abc import Callable
from typing import Literal, NamedTuple

from orgos.core.company import Company
from orgos.core.runner import launch, runners
from orgos.core.runner.tick import Scheduler
from orgos.core.schedule import dispatch, due, jobs
from orgos.core.schedule.requests import Request
from orgos.core.schedule.runs import Run
from orgos.core.signals import inbox
from orgos.core.signals.lifecycle import Signal
from orgos.core.state import machines
from orgos.core.state.snapshot import Snapshot, command
from orgos.core.state.transaction import Transaction
from orgos.features.talk import endings, remote, turns
from orgos.features.talk.events import TalkRun
from orgos.files import text

_POLL_SECONDS = 0.5
_WORDS_REPEATED = 1000  # characters of a turn that the top of the boot has


class Progress(NamedTuple):
    """What the founder is waiting for."""

    stage: Literal["waiting", "working"]
    text: str


class Exchange(NamedTuple):
    role: str
    thread: str
    run: Run | None  # None where this call ran nothing
    reply: str | None
    problem: str  # why there is no reply
    late_replies: list[str]  # to earlier turns, which the founder had not read
    unread: list[str]  # the ids of `reply` and `late_replies`, which wait in the queue until `finish`


class _Attempt(NamedTuple):
    """What came of trying to start the role."""

    # `handled`: another run has dealt with the turn. `elsewhere`: the role runs on another machine.
    result: Literal["started", "busy", "refused", "handled", "elsewhere"]
    reason: str = ""
    machine: str = ""  # only with `elsewhere`


def talk(
    company: Company,
    identity: str | None,
    name: str,
    words: str,
    *,
    new: bool,
    show_progress: Callable[[Progress], None],
) -> Exchange:
    """Call it outside any `with company...` block. However it ends, the turn stays open until it is answered."""
    with Scheduler(company) as scheduler:
        # In one transaction, so that no other scheduler wakes the role first.
        with company.act(identity) as tx:
            role = tx.team.role(name)
            runners.find_runner(tx, role)  # raises before anything is sent
            turn = turns.say(tx, role.id, words, new=new)
            attempt = _try_to_start(tx, scheduler, role.id, turn)
        while attempt.result == "busy":
            why_busy = text.sentence(attempt.reason)
            show_progress(Progress(stage="waiting", text=f"{why_busy} Waiting for {role.id}"))
            time.sleep(_POLL_SECONDS)
            with company.act(identity) as tx:
                attempt = _try_to_start(tx, scheduler, role.id, turn)
        while attempt.result == "started" and not scheduler.changed.wait(_POLL_SECONDS):
            show_progress(Progress(stage="working", text=f"{role.id} is working"))
    scheduler.raise_failure()
    if attempt.result == "elsewhere":
        waiting = Progress(
            stage="waiting", text=f"{role.id} runs on {attempt.machine}. Waiting for its answer"
        )
        reason = remote.wait(company, role.id, turn, attempt.machine, lambda: show_progress(waiting))
        attempt = attempt._replace(reason=reason)
    run = scheduler.ended[0] if scheduler.ended else None
    with company.read() as snap:
        return _collect(snap, role.id, turn, run, attempt)


def finish(company: Company, identity: str | None, shown: Exchange) -> None:
    """Call it once the founder has been shown the exchange. Until then its replies wait in their queue."""
    with company.act(identity) as tx:
        turns.mark_read(tx, [inbox.find(tx, reply) for reply in shown.unread])
    launch.ask_features_unlocked(company, lambda feature: feature.after_tick(company))


def _try_to_start(tx: Transaction, scheduler: Scheduler, role: str, turn: Signal) -> _Attempt:
    home = jobs.role_home(tx, role)
    if home and not machines.is_here(tx, home):
        return _Attempt("elsewhere", machine=home)
    dispatch.reap(tx, scheduler.alive)  # or a dead run would keep the role busy
    if turns.answers_to(tx, turn):
        return _Attempt("handled")  # by the run that was waited for
    request = Request(role=role, why="talk", prompt=_prompt(tx, turn), data=TalkRun(talk_turn=turn.id).dump())
    # Unlike a busy role, a spent quota or a broken file may last for hours, and is not waited for.
    if veto := due.veto_of_features(tx, request):
        if veto.outcome != "wait":
            dispatch.refuse(tx, request, veto)
        return _Attempt("refused", veto.reason.rstrip("."))
    if veto := due.veto(tx, request):
        return _Attempt("busy", veto.reason)
    if not turns.is_open(tx, role, turn):
        return _Attempt("handled")
    scheduler.launch(dispatch.start(tx, request), request)
    return _Attempt("started")


def _prompt(snap: Snapshot, turn: Signal) -> str:
    words = text.one_line(inbox.body(snap, turn), limit=_WORDS_REPEATED)
    return (
        f"The founder waits for your answer to {turn.id}, which step 5 has with its thread:\n"
        f"{text.quoted(words)}\n\n"
        "Reply to it, or else your last words are your answer. The rest of your inbox can wait."
    )


def _collect(snap: Snapshot, role: str, turn: Signal, run: Run | None, attempt: _Attempt) -> Exchange:
    answers = turns.answers_to(snap, turn)
    unread = turns.unread_answers(snap, turn)
    return Exchange(
        role=role,
        thread=turns.thread_id(turn),
        run=run,
        reply="\n\n".join(inbox.body(snap, answer) for answer in answers) or None,
        problem="" if answers else _describe_silence(snap, role, turn, run, attempt),
        late_replies=[inbox.body(snap, reply) for reply in unread if reply.cause != turn.id],
        unread=[reply.id for reply in unread],
    )


def _describe_silence(snap: Snapshot, role: str, turn: Signal, run: Run | None, attempt: _Attempt) -> str:
    if not turns.is_open(snap, role, turn):
        return f"{role} dealt with it, but gave no answer. See: {command('signal show', turn.id)}"
    reason = endings.describe_ending(run) if run else attempt.reason
    return (
        f"{role} gave no answer: {text.sentence(reason)} "
        f"Your request {turn.id} stays open, and its answer will come to your queue."
    )
