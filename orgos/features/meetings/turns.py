"""A meeting's turns as runs: asking for the next, and recording what came of each."""

from collections.abc import Iterator

from orgos.core.runner import logs, runners
from orgos.core.schedule import dispatch, due, jobs, runs
from orgos.core.schedule.requests import Request
from orgos.core.schedule.runs import RUNS, Run, read_data
from orgos.core.signals.drafts import Draft
from orgos.core.state import machines
from orgos.core.state.snapshot import Snapshot, command
from orgos.core.state.transaction import HOUSEKEEPER, Transaction
from orgos.features.brakes import budgets
from orgos.features.brakes.events import BrakeLifted
from orgos.features.brakes.state import ALL, PAUSE_OF_ALL, find_brake
from orgos.features.meetings import WHY, order, prompts, record, transcript
from orgos.features.meetings.events import MeetingEnded, MeetingStopped, TurnData, TurnKind, TurnTaken
from orgos.features.meetings.record import Meeting
from orgos.files import text, times

LONGEST_TURN = 8000  # characters
PATIENCE = 2 * times.HOUR  # for another machine, beyond the time that its run may take


def requests(snap: Snapshot) -> Iterator[Request]:
    for meeting in record.open_meetings(snap):
        if request := next_request(snap, meeting):
            yield request


def next_request(snap: Snapshot, meeting: Meeting) -> Request | None:
    """The run for its next turn, if that is due and is this machine's to start."""
    if meeting.ending or meeting.speakers:
        return None
    turn = order.next_turn(meeting)
    role = snap.team.find(turn.member) or ""
    if role not in snap.team.roles or not machines.is_here(snap, jobs.role_home(snap, role)):
        return None
    prompt = prompts.compose(meeting, turn, boot_tokens=snap.team.roles[role].header.boot_tokens)
    return Request(role=role, why=WHY, prompt=prompt, data=_turn_data(meeting, turn).dump())


def record_result(tx: Transaction, run: Run) -> None:
    """Put what an ended run said into its meeting, unless it is there."""
    data = read_data(tx, run, TurnData)
    meeting = record.find(tx, data.meeting)
    kind, words = _result_of(tx, run)
    is_recorded = any((turn.run, turn.kind) == (run.id, kind) for turn in meeting.turns)
    # Only a conclusion replaces an ending, and only an ending that has none.
    is_ending_final = meeting.ending and (meeting.ending.conclusion or kind != "said")
    if not (is_recorded or (data.concluding and is_ending_final)):
        _record_turn(tx, meeting, data, kind=kind, words=words, run=run.id)


def keep_house(tx: Transaction) -> None:
    """Move each meeting past the turns that no run will take, and bring its transcript up to date."""
    for meeting_id in list(record.live_meetings(tx)):
        while _move_on(tx, record.find(tx, meeting_id)):
            pass
        # One machine writes the file, so that two never change the same lines.
        if machines.is_here(tx):
            transcript.update(tx, record.find(tx, meeting_id))


def _move_on(tx: Transaction, meeting: Meeting) -> bool:
    """Collect a finished turn, or skip one that cannot be taken. Returns whether that recorded anything."""
    if meeting.ending or not tx.configured:
        return False
    before = tx.changes
    if meeting.speakers:
        _collect_results(tx, meeting)
    elif not find_brake(tx, "pause", ALL):  # a paused company's meetings wait
        _skip_if_unable(tx, meeting)
    return tx.changes != before


def _collect_results(tx: Transaction, meeting: Meeting) -> None:
    for speaker in meeting.speakers:
        run = tx.ledger.get(RUNS, speaker.run)
        assert run, "a speaker comes from its run's start"
        is_ours = dispatch.is_ours(tx, run.machine)
        # Only its own machine has a run's whole output, so the others leave the run to it for as long as they can.
        if not (is_ours or _is_overdue(tx, meeting, run.role)):
            continue
        if run.outcome:
            record_result(tx, run)  # its scheduler was killed just after the run's end
        elif not is_ours:
            silence = f"{run.machine} never reported how its run ended."
            _record_turn(tx, meeting, read_data(tx, run, TurnData), kind="absent", words=silence, run=run.id)


def _skip_if_unable(tx: Transaction, meeting: Meeting) -> None:
    turn = order.next_turn(meeting)
    role = tx.team.find(turn.member) or ""
    obstacle = _obstacle(tx, meeting, role)
    if not obstacle:
        return
    # A spent budget ends the discussion, where any other obstacle only makes this member absent.
    budget = budgets.veto(tx, Request(role=role, why=WHY))
    if budget and budget.outcome == "blocked" and not turn.concluding:
        tx.record_housekeeping([MeetingStopped(meeting=meeting.id, reason=budget.reason)])
    else:
        _record_turn(tx, meeting, _turn_data(meeting, turn), kind="absent", words=obstacle)


def _obstacle(snap: Snapshot, meeting: Meeting, role: str) -> str:
    """Why the role will not take its turn. Empty if it may yet, or if that is another machine's to say."""
    if role not in snap.team.roles:
        return "There is no such role any more." if machines.is_here(snap) else ""
    home = jobs.role_home(snap, role)
    if not machines.is_here(snap, home):
        return f"Its machine, {home}, did not start it." if _is_overdue(snap, meeting, role) else ""
    veto = due.veto(snap, Request(role=role, why=WHY))
    return veto.reason if veto and veto.outcome != "wait" else ""


def _is_overdue(snap: Snapshot, meeting: Meeting, role: str) -> bool:
    """Whether this is the primary, and it has waited long enough for another machine."""
    cutoff = snap.now - PATIENCE - runners.timeout_for(snap, "", role)
    if meeting.moved_at > cutoff or not machines.is_here(snap):
        return False
    # While the company was paused no machine could act, so the wait starts again at its end.
    resumed = snap.latest(BrakeLifted, {BrakeLifted.brake: PAUSE_OF_ALL})
    return resumed is None or resumed.at <= cutoff


def _result_of(snap: Snapshot, run: Run) -> tuple[TurnKind, str]:
    if run.outcome != "ok":
        cause = f"{run.outcome}: {run.reason}" if run.reason else str(run.outcome)
        return "failed", cause
    # The journal has only the end of the output.
    output = logs.read_output(runs.folder(snap.clone.own, run.id)) or run.output
    words = text.printable(output).strip()
    if order.is_pass(words):
        return "passed", ""
    if len(words) > LONGEST_TURN:
        rest = len(words) - LONGEST_TURN
        words = f"{words[:LONGEST_TURN]}\n[{rest} more characters: {command('runs show', run.id)}]"
    return "said", words


def _turn_data(meeting: Meeting, turn: order.NextTurn) -> TurnData:
    return TurnData(
        meeting=meeting.id, turn=turn.number, member=turn.member, concluding=turn.concluding or None
    )


def _record_turn(
    tx: Transaction, meeting: Meeting, data: TurnData, *, kind: TurnKind, words: str, run: str | None = None
) -> None:
    if data.concluding:
        ended = _ended_event(meeting, reason=data.concluding, kind=kind, words=words)
        tx.record_housekeeping([ended.replace(run=run)])
        return
    mentions = order.mentioned(tx, meeting, words) if kind == "said" else ()
    taken = TurnTaken(
        meeting=meeting.id,
        turn=data.turn,
        role=data.member,
        kind=kind,
        text=words,
        mentions=mentions or None,
        run=run,
    )
    tx.record_housekeeping([taken])


def _ended_event(meeting: Meeting, *, reason: str, kind: TurnKind, words: str) -> MeetingEnded:
    """The event that ends it. It carries the caller's signal, so a crash leaves both or neither."""
    about = f"{', '.join(meeting.members)} met. {reason} Read it all: {command('meeting show', meeting.id)}"
    draft = Draft(type="conclusion", to=(meeting.caller,), wake=True, cause=meeting.id, hops=1)
    # The rules differ, so that a late conclusion has another id than the signal that there was none.
    if kind == "said":
        draft = draft._replace(
            title=f"Concluded: {meeting.title}", body=f"{words}\n\n{about}", sender=meeting.chair, rule="said"
        )
        return MeetingEnded(meeting=meeting.id, reason=reason, conclusion=words, sends=(draft,))
    cause = words.rstrip(".") or "it passed"
    failure = f"The chair, {meeting.chair}, wrote no conclusion ({cause})."
    draft = draft._replace(
        title=f"No conclusion: {meeting.title}", body=f"{failure}\n\n{about}", sender=HOUSEKEEPER, rule="none"
    )
    return MeetingEnded(meeting=meeting.id, reason=reason, failure=failure, sends=(draft,))
