"""`do: meeting`: a job's own keys in schedules.yaml, and the meeting that each of its slots calls."""

from collections.abc import Iterator
from typing import Annotated, NamedTuple

from orgos.core.schedule import jobs, runs
from orgos.core.schedule.requests import Request, Veto
from orgos.core.schedule.runs import Run
from orgos.core.state.roles import FOUNDER, NAMES_ROLE
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.features.meetings import WHY, calling, record
from orgos.features.meetings.events import MeetingStarted
from orgos.features.meetings.record import MEETINGS, Meeting
from orgos.files import text, times
from orgos.files.errors import OrgosError, Problem
from orgos.files.records import Also

_SUFFIX_LENGTH = 6
_ROLES_MISPLACED = "a meeting's members go under 'with'. Write 'with: [a, b]', and no 'role' or 'department'."


class JobKeys(NamedTuple):
    members: Annotated[tuple[str, ...], Also("with"), NAMES_ROLE] = ()
    topic: str = ""
    chair: Annotated[str, NAMES_ROLE] = ""
    rounds: int = calling.DEFAULT_ROUNDS
    to: Annotated[str, NAMES_ROLE] = ""  # who gets the conclusion


class Schedules(NamedTuple):
    jobs: dict[str, JobKeys | None] = {}


def call(tx: Transaction, run: Run) -> Meeting:
    """The slot's meeting. Its id comes from the slot, so that a second attempt calls no second one."""
    slot = run.slot or run.started
    day = times.show(slot, tx.zone, "%Y-%m-%d")
    suffix = text.digest(runs.slot_id(run.job, slot))[:_SUFFIX_LENGTH]
    stem = text.slug(run.job) or WHY
    meeting_id = f"{stem}-{day}-{suffix}"
    if called_before := tx.ledger.get(MEETINGS, meeting_id):
        return called_before
    return calling.record_start(tx, _started_event(tx, run.job, meeting_id))


def veto(snap: Snapshot, request: Request) -> Veto | None:
    if request.role:
        return Veto("blocked", _ROLES_MISPLACED)
    for meeting in record.open_meetings(snap):
        if meeting.job == request.job:
            return Veto("skipped", f"its last meeting, {meeting.id}, is still open")
    return None


def problems(snap: Snapshot) -> Iterator[Problem]:
    file = snap.docs.file(jobs.PATH, Schedules)
    yield from file.problems
    readable = (file.record or Schedules()).jobs
    for name, job in snap.memo(jobs.usable).items():
        if job.do == WHY and readable.get(name):
            try:
                _started_event(snap, name, meeting_id=name)  # a trial, which records nothing
            except OrgosError as error:
                yield error.problem


def _started_event(snap: Snapshot, name: str, meeting_id: str) -> MeetingStarted:
    job = snap.memo(jobs.usable).get(name)
    keys = snap.docs.file(jobs.PATH, Schedules).need().jobs.get(name)
    if not job or not keys:
        raise OrgosError(f"{name}: its meeting's keys cannot be read. See: orgos check", jobs.PATH)
    line = job.lines.get("do")
    if not job.built_in or not keys.members:
        raise OrgosError(f"{name}: {_ROLES_MISPLACED}", jobs.PATH, line)
    topic = "\n\n".join(filter(None, (keys.topic, job.prompt))) or name
    invitation = calling.Invitation(topic=topic, members=keys.members, chair=keys.chair, rounds=keys.rounds)
    try:
        caller = snap.team.person(keys.to or FOUNDER)
        return calling.started_event(snap, invitation, meeting_id=meeting_id, caller=caller).replace(job=name)
    except OrgosError as error:
        raise OrgosError(f"{name}: {error}", jobs.PATH, line) from None
