"""Polling once a minute. No lock of the company's is held while GitHub is asked, and httpx is imported only then."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC
from typing import TYPE_CHECKING

from orgos.adapters.github import settings, state
from orgos.adapters.github.settings import Settings
from orgos.adapters.github.state import PollState
from orgos.core.company import Company
from orgos.core.state import alerts, machines
from orgos.core.state.settings import PATH as COMPANY_FILE
from orgos.core.state.snapshot import Snapshot
from orgos.features.tasks import task_files
from orgos.features.tasks.board import Task, load_board, usable_board
from orgos.files import lock, times
from orgos.files.errors import OrgosError

if TYPE_CHECKING:
    from orgos.adapters.github.client import Client, UnavailableError

_ALERT = "github"
_CRON_JITTER = 5  # seconds: cron's next minute may come a little under 60 s after its last
_MISSES_BEFORE_ALERT = 3  # polls in a row that find GitHub unavailable
_WAIT_WORTH_AN_ALERT = 10 * times.MINUTE
_MAX_DOUBLINGS = 10
_FAILURES_NAMED = 3


def when_due(company: Company) -> None:
    with _alerting(company):
        if _is_due(company):
            # A poll that is under way elsewhere will do, so the tick does not wait for it.
            _poll_under_lock(company, lock_timeout=0)


def now(company: Company) -> None:
    """Poll at once, unless a rate limit forbids it. Call it outside the company's lock. It never raises."""
    with _alerting(company):
        _poll_under_lock(company, lock_timeout=30)


@contextmanager
def _alerting(company: Company) -> Iterator[None]:
    """A poll that fails on this machine stops nothing else, and is told like one that fails at GitHub."""
    try:
        yield
    except (OrgosError, OSError) as error:
        with suppress(OrgosError, OSError), company.write() as tx:  # the same cause may stop this too
            if settings.load(tx) and not alerts.is_raised(tx, _ALERT):
                alerts.raise_alert(tx, _ALERT, f"GitHub cannot be polled: {error}")


def _is_due(company: Company) -> bool:
    last = state.load(company)
    at = company.clock(UTC)
    is_same_minute = at // times.MINUTE == last.polled // times.MINUTE
    interval = times.MINUTE if is_same_minute else times.MINUTE - _CRON_JITTER
    if not 0 <= at - last.polled < interval:  # below 0, the clock was set back
        return True
    # With nothing to poll last time, a first pull request need not wait out the minute.
    return last.idle is not None and last.idle != _file_stamps(company)


def _poll_under_lock(company: Company, *, lock_timeout: float) -> None:
    held = lock.acquire(company.own / "github.lock", lock_timeout)
    if not held:
        return
    with held:
        last = state.load(company)
        at = company.clock(UTC)
        # No wait is longer than a day, so a time beyond that comes from a clock that was wrong.
        is_rate_limited = 0 < last.resume - at <= times.DAY
        if not is_rate_limited:
            state.save(company, _poll(company, last, at))


def _poll(company: Company, last: PollState, at: float) -> PollState:
    stamps = _file_stamps(company)  # taken first, so that a change while this reads is seen next time
    with company.read() as snap:
        github = settings.load(snap)
        is_primary = machines.is_here(snap)
        has_pulls = is_primary and github is not None and _has_pulls(snap, github)
        has_alert = alerts.is_raised(snap, _ALERT)
    if github and has_pulls:
        polled = _ask_github(company, github, last, at)
        _update_alert(company, polled.trouble, last)
        return polled
    if has_alert and is_primary:
        _update_alert(company, "", last)
    return PollState(polled=at, idle=stamps)


def _has_pulls(snap: Snapshot, github: Settings) -> bool:
    board = usable_board(snap)
    return board is not None and any(map(github.locate_pull, settings.watched_tasks(board)))


def _ask_github(company: Company, github: Settings, last: PollState, at: float) -> PollState:
    from orgos.adapters.github import client

    with client.connect() as http:
        api = client.Client(http, github, last.answers, at)
        try:
            failures = _follow_tasks(company, github, api)
        except client.UnavailableError as error:
            return _after_miss(last, api, error, at)
    return PollState(
        polled=at,
        resume=at + min(api.rate_limit_wait, times.DAY),
        misses=0,
        trouble="; ".join(sorted(failures)[:_FAILURES_NAMED]),
        answers=api.responses,
    )


def _after_miss(last: PollState, api: "Client", error: "UnavailableError", at: float) -> PollState:
    """An outage is tried again each minute. A rate limit that is met again is waited out for longer each time."""
    misses = last.misses + 1
    wait = error.wait
    if wait and last.misses:
        backoff = times.MINUTE * 2 ** min(last.misses, _MAX_DOUBLINGS)
        wait = max(wait, min(backoff, times.HOUR))
    is_worth_telling = misses >= _MISSES_BEFORE_ALERT or wait > _WAIT_WORTH_AN_ALERT
    return PollState(
        polled=at,
        resume=at + min(wait, times.DAY),
        misses=misses,
        trouble=str(error) if is_worth_telling else last.trouble,
        answers={**last.answers, **api.responses},  # the poll was cut short, so the older ones still serve
    )


def _follow_tasks(company: Company, github: Settings, api: "Client") -> list[str]:
    """Ask about each task and move it. One that fails spares the rest: the result says what failed."""
    from orgos.adapters.github import builds, client

    with company.write() as tx:  # as a writer, so that what people have typed is routed first
        board = load_board(tx)
    failures = []
    for task in _rotated(company, settings.watched_tasks(board)):
        location = github.locate_pull(task)
        if not location:
            continue
        repo, number = location
        try:
            pull = api.pull(repo, number)
            build = None
            if builds.needs_runs(board, task, pull):
                build = builds.judge(pull, api.runs(repo, pull.head), required=github.workflows)
            with company.write() as tx:
                builds.apply(tx, task, pull, build)
        except client.UnavailableError:
            raise  # it is an OrgosError too, but the next task would fare no better
        except OrgosError as error:
            failures.append(f"{task.id} ({task.header.pr}): {error}")
    return failures


def _rotated(company: Company, tasks: list[Task]) -> list[Task]:
    """Each poll starts one further on, so that a rate limit does not always cut off the same tasks."""
    start = int(company.clock(UTC) // times.MINUTE) % max(len(tasks), 1)
    return tasks[start:] + tasks[:start]


def _update_alert(company: Company, trouble: str, last: PollState) -> None:
    with company.write() as tx:
        if not trouble:
            alerts.clear(tx, _ALERT)
        elif trouble != last.trouble:  # the same again would bring back an alert that was dismissed
            alerts.raise_alert(tx, _ALERT, f"GitHub cannot be polled: {trouble}")


def _file_stamps(company: Company) -> tuple[int, ...]:
    """The times of company.yaml and the tasks' folder: a cheap sign that there may now be something to poll."""
    paths = (company.root / COMPANY_FILE, company.root / task_files.FOLDER)
    return tuple(path.stat().st_mtime_ns for path in paths if path.exists())
