"""The alerts for jobs that are failing, and for roles whose runs outside any job are."""

from collections.abc import Iterator

from orgos.core.schedule.events import RunEnded, SlotEnded
from orgos.core.state import alerts
from orgos.core.state.alerts import Alert, AlertKind
from orgos.core.state.events import AlertsDismissed
from orgos.files.ledger import Topic
from orgos.files.lookups import Fields, Lookup, Past
from orgos.files.queries import Not
from orgos.files.text import one_line

FAILURES = ("failed", "timeout", "interrupted", "blocked")  # the outcomes that raise an alert
_FailureEvent = SlotEnded | RunEnded | AlertsDismissed


def _keys(event: _FailureEvent) -> list[str]:
    if isinstance(event, AlertsDismissed):
        return alerts.dismissed_keys(event, "job", "role")
    if isinstance(event, SlotEnded):
        return [alerts.stored_key("job", event.job)]
    if event.job is None and event.role is not None:
        return [alerts.stored_key("role", event.role)]
    return []  # a job's run counts when its slot ends


def _fold(old: Alert | None, event: _FailureEvent, key: str) -> Alert | None:
    kind: AlertKind = "job" if key.startswith("job:") else "role"
    # An alert that has happened no times is closed.
    closed = Alert(kind=kind, id=alerts.name_in(key), at=event.at, times=0)
    if isinstance(event, AlertsDismissed):
        return closed
    if event.outcome == "skipped":
        return old  # nothing ran, so it says nothing of whether the cause is mended
    if event.outcome not in FAILURES:
        return closed
    reason = f"{event.outcome}: {event.reason}" if event.reason else event.outcome
    earlier = old.times if old else 0
    failing = closed._replace(text=reason, run=event.run or "", times=earlier + 1)
    # A blocked slot is no further failure, so the two are never counted together.
    if event.outcome == "blocked":
        return _after_block(old, failing)
    if old and old.failure:
        return failing._replace(failure=reason)
    return failing._replace(failure=reason, times=1)  # any earlier times were only blocked slots


def _after_block(old: Alert | None, blocked: Alert) -> Alert:
    """A failure stays in view when a brake then blocks its job, since the failure is what needs mending."""
    if old and old.failure:
        failure = one_line(old.failure, limit=100).rstrip(".")
        return old._replace(text=f"{failure}. Since then {blocked.text}")
    return blocked


def _all_keys(past: Past) -> Iterator[str]:
    yield from (alerts.stored_key("job", job) for job in past.labels(SlotEnded.job))
    yield from (alerts.stored_key("role", role) for role in past.labels(RunEnded.role))


def _since_last_success(past: Past, key: str) -> list[_FailureEvent]:
    name = alerts.name_in(key)
    kind: type[SlotEnded | RunEnded] = SlotEnded
    fields: Fields = {SlotEnded.job: name}
    if not key.startswith("job:"):
        kind = RunEnded
        fields = {RunEnded.role: name, RunEnded.job: None}
    success = past.latest(kind, {**fields, kind.outcome: "ok"})
    from_n = success.n if success else 0
    endings: list[_FailureEvent] = past.select(kind, {**fields, kind.outcome: Not("skipped")}, from_n=from_n)
    return [*endings, *past.select(AlertsDismissed, {}, from_n=from_n)]


FAILING: Topic[Alert, _FailureEvent] = Topic(
    name="failing jobs and roles",
    events=(SlotEnded, RunEnded, AlertsDismissed),
    keys=_keys,
    fold=_fold,
    live=Alert.is_open,
    lookup=Lookup(maybe_live=_all_keys, events=_since_last_success),
)
