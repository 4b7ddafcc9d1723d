"""Polling once a minute. Its clock and ETags are in `.orgos/github.json`, whose loss costs one round of requests."""

import json
import os
from contextlib import suppress
from datetime import UTC
from typing import TYPE_CHECKING, Any

from orgos.adapters.github import settings
from orgos.core.company import Company
from orgos.core.state import alerts, machines
from orgos.core.state.settings import PATH
from orgos.features.tasks.board import Task, load_board, usable_board
from orgos.features.tasks.task_files import FOLDER
from orgos.files import lock, text, times, write
from orgos.files.errors import OrgosError

if TYPE_CHECKING:
    from orgos.adapters.github.client import Client

STATE = "github.json"
PATIENCE = 3  # polls in a row that find GitHub unavailable before the founder is told
_EARLY = 5  # seconds: cron's next minute may come a little under 60 s after its last


def when_due(company: Company) -> None:
    with suppress(OrgosError, OSError):
        state, at = _state(company), company.clock(UTC)
        polled, minute = state.get("polled", 0), times.MINUTE
        gap = minute if at // minute == polled // minute else minute - _EARLY
        soon = 0 <= at - polled < gap
        if not soon or state.get("idle") not in (None, _stamps(company)):
            _locked(company, 0)


def now(company: Company) -> None:
    """Poll at once, unless a rate limit forbids it. Call it outside the company's lock. It never raises."""
    with suppress(OrgosError, OSError):
        _locked(company, 30)


def _locked(company: Company, patience: float) -> None:
    if held := lock.acquire(company.own / "github.lock", patience):
        with held:
            state, at = _state(company), company.clock(UTC)
            if not 0 < state.get("resume", 0) - at <= times.DAY:
                write.replace(company.own / STATE, json.dumps(_poll(company, state, at) | {"polled": at}))


def _poll(company: Company, state: dict[str, Any], at: float) -> dict[str, Any]:
    stamps = _stamps(company)
    with company.read() as snap:
        github, tasks = settings.of(snap), usable_board(snap)
        wanted = (
            github and tasks and machines.is_here(snap) and any(map(github.pull, settings.watched(tasks)))
        )
        flagged = alerts.is_raised(snap, "github")
    if not (github and wanted):
        if flagged and machines.is_here(snap):
            _tell(company, "", state)
        return {"idle": stamps}
    from orgos.adapters.github import client

    with client.connect() as http:
        known = state.get("answers", {})
        api = client.Client(http, github, known, at)
        try:
            trouble, misses, wait = "; ".join(sorted(_ask(company, github, api))[:3]), 0, api.spent_for
        except client.Unavailable as error:
            misses = state.get("misses", 0) + 1
            backoff = min(times.MINUTE * 2 ** min(misses - 1, 10), times.HOUR) if misses > 1 else 0
            wait = max(error.wait, backoff) if error.wait else 0
            trouble = (
                str(error) if misses >= PATIENCE or wait > 10 * times.MINUTE else state.get("trouble", "")
            )
    _tell(company, trouble, state)
    answers = known | api.answers if misses else api.answers
    return {"answers": answers, "misses": misses, "trouble": trouble, "resume": at + min(wait, times.DAY)}


def _ask(company: Company, github: settings.GitHub, api: "Client") -> list[str]:
    """Ask about each task and move it. One that fails spares the rest: the result says what failed."""
    from orgos.adapters.github import builds, client

    with company.write() as tx:
        tasks = load_board(tx)
    failures = []
    for task in _in_turn(company, settings.watched(tasks)):
        if not (where := github.pull(task)):
            continue
        try:
            pull, part = api.pull(*where), tasks.workflow.acts_as(task.status)
            built = part in builds.BUILDING or (
                part in builds.JUDGED and task.routed.head not in ("", pull.head)
            )
            runs = api.runs(where[0], pull.head) if built and (pull.merged or not pull.closed) else None
            with company.write() as tx:
                builds.apply(tx, task, pull, runs)
        except client.Unavailable:
            raise
        except OrgosError as error:
            failures.append(f"{task.id} ({task.header.pr}): {error}")
    return failures


def _in_turn(company: Company, tasks: list[Task]) -> list[Task]:
    """Each poll starts one further on, so that a rate limit does not always cut off the same tasks."""
    start = int(company.clock(UTC) // times.MINUTE) % max(len(tasks), 1)
    return tasks[start:] + tasks[:start]


def _tell(company: Company, trouble: str, state: dict[str, Any]) -> None:
    with company.write() as tx:
        if not trouble:
            alerts.clear(tx, "github")
        elif trouble != state.get("trouble"):
            alerts.raise_alert(tx, "github", f"GitHub cannot be polled: {trouble}")


def _state(company: Company) -> dict[str, Any]:
    try:
        return dict(json.loads(text.read(company.own, STATE, 64 * text.MIB)))
    except (OrgosError, ValueError, TypeError):
        return {}


def _stamps(company: Company) -> list[int]:
    """They change when a company with nothing to poll may have got something."""
    return [os.stat(path).st_mtime_ns for name in (PATH, FOLDER) if (path := company.root / name).exists()]
