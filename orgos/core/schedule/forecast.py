"""When a signal's recipients will see it."""

from orgos.core.schedule import due, jobs, pulse
from orgos.core.schedule.feature import ScheduleFeature
from orgos.core.schedule.requests import Request
from orgos.core.schedule.runs import JOBS
from orgos.core.signals import inbox
from orgos.core.signals.lifecycle import Signal
from orgos.core.state import machines
from orgos.core.state.priorities import RANK
from orgos.core.state.roles import FOUNDER, Role
from orgos.core.state.snapshot import Snapshot, command
from orgos.files import times

_MAX_RECIPIENTS = 8
_ONCE_STARTED = "Once one runs,"


def wakes(snap: Snapshot, signal: Signal, role: Role) -> bool:
    """Whether this signal should start the role ahead of its schedule. A role's own never does."""
    threshold = role.header.wake
    if threshold == "never":
        return False
    urgent = signal.wake or RANK[signal.priority] <= RANK[threshold]
    return urgent and snap.team.find(signal.sender) != role.id


def describe_delivery(snap: Snapshot, signal: Signal) -> list[str]:
    """A sentence for each of the first recipients."""
    recipients = inbox.waiting_on(snap, signal)[:_MAX_RECIPIENTS]
    sentences = [_describe_recipient(snap, signal, recipient) for recipient in recipients]
    if any(sentence.startswith(_ONCE_STARTED) for sentence in sentences):
        return [_describe_no_scheduler(snap), *sentences]
    return sentences


def _describe_no_scheduler(snap: Snapshot) -> str:
    last = pulse.last_tick(snap.clone.own)
    since = f" (last tick {times.span(snap.now - last.at)} ago)" if last and last.at < snap.now else ""
    return f"It waits: no scheduler is running{since}. Start one with: orgos serve"


def _promise(snap: Snapshot, role: Role, sentence: str) -> str:
    """The sentence, with a condition where nothing would make it come true."""
    return sentence if _has_scheduler(snap, role) else f"{_ONCE_STARTED} {sentence}"


def _has_scheduler(snap: Snapshot, role: Role) -> bool:
    if pulse.is_running(snap.clone.own, snap.now):
        return True
    if machines.is_here(snap, jobs.role_home(snap, role.id)):
        return False
    # Another machine's ticks cannot be seen from here, but the slots that it has left unclaimed can.
    owed = [job.next for job in snap.ledger.live(JOBS).values() if job.next]
    return min(owed, default=snap.now) > snap.now - times.DAY


def _describe_recipient(snap: Snapshot, signal: Signal, recipient: str) -> str:
    members = [snap.team.roles[member] for member in snap.team.members(recipient) if member != FOUNDER]
    if not members:
        sentences = snap.features.each(ScheduleFeature, lambda feature: feature.describe_founder(snap))
        return " ".join(filter(None, sentences)) or "The founder sees it in the next brief."
    requests = [_request_for_signal(snap, role) or Request(role=role.id) for role in members]
    vetoes = [due.veto_of_features(snap, request) for request in requests]
    # Any member of a department can take the signal, so it waits only if none can run.
    if vetoes[0] and all(vetoes):
        reason = vetoes[0].reason.rstrip(".")
        return f"It waits, since {recipient} cannot run now: {reason}."
    if any(_starts_at_next_tick(snap, signal, role) for role in members):
        return _promise(snap, members[0], f"{recipient} is woken for it at the next tick.")
    return _describe_next_run(snap, signal, recipient, members)


def _request_for_signal(snap: Snapshot, role: Role) -> Request | None:
    """None where no feature starts roles ahead of their schedule."""
    requests = snap.features.each(ScheduleFeature, lambda feature: feature.request_for_signal(role.id))
    return next(filter(None, requests), None)


def _starts_at_next_tick(snap: Snapshot, signal: Signal, role: Role) -> bool:
    if not snap.settings.runners or signal.start > snap.now:
        return False
    return wakes(snap, signal, role) and _request_for_signal(snap, role) is not None


def _describe_next_run(snap: Snapshot, signal: Signal, recipient: str, members: list[Role]) -> str:
    # A slot at the very second of the signal's start counts.
    next_runs = (jobs.next_run(snap, role.id, after=signal.start - 1) for role in members)
    soonest = min(filter(None, next_runs), default=None)
    if soonest is None:
        remedy = f"Add one to {jobs.PATH}, or: {command('run', members[0].id)}"
        return f"{recipient} will never run by itself: no job runs it. {remedy}"
    at, job = soonest
    late = ", after this is due" if at > signal.due else ""
    unable = "" if snap.settings.runners else " That needs a runner, and company.yaml has none."
    return _promise(snap, members[0], f"{recipient} next runs {snap.when(at)} ({job}){late}.{unable}")
