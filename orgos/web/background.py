"""Starting work from a page, which is answered at once while the work goes on."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

from orgos.core.company import Company
from orgos.core.schedule.runs import RUNS, Run
from orgos.files.errors import OrgosError

T = TypeVar("T")
_POLL_SECONDS = 0.2
_BRIEF_SECONDS = 3


def start_run(company: Company, work: Callable[[], Run], *, role: str, job: str = "") -> Run:
    """The run once it is journalled, or has ended well. `work` makes it, and waits for its end."""
    running_before = _running(company, role, job)
    ending = _start(work, name=role or job)
    while not wait([ending], timeout=_POLL_SECONDS).done:
        for run_id, run in _running(company, role, job).items():
            if run_id not in running_before:
                return run
    ended = ending.result()
    if ended.outcome != "ok":
        reason = f": {ended.reason}" if ended.reason else ""
        raise OrgosError(f"{ended.id}: {ended.outcome}{reason}")
    return ended


def until_begun(work: Callable[[], T], begun: threading.Event, name: str) -> T | None:
    """Start work, and wait until it sets `begun` or ends. Gives its result only if it has ended."""
    ending = _start(work, name=name)
    ending.add_done_callback(lambda _: begun.set())
    begun.wait()
    return ending.result() if ending.done() else None


def wait_briefly(work: Callable[[], T], name: str) -> T | None:
    """Start work. Gives its result only if it ends soon."""
    ending = _start(work, name=name)
    return ending.result() if wait([ending], timeout=_BRIEF_SECONDS).done else None


def _start(work: Callable[[], T], name: str) -> Future[T]:
    ending = Future[T]()

    def work_to_its_end() -> None:
        try:
            ending.set_result(work())
        except Exception as error:
            ending.set_exception(error)

    # No executor, whose threads would keep the dashboard from exiting. A run's scheduler stops it then.
    threading.Thread(target=work_to_its_end, name=name, daemon=True).start()
    return ending


def describe(run: Run) -> str:
    return f"{run.id}: {run.outcome}." if run.outcome else f"Started {run.id}."


def _running(company: Company, role: str, job: str) -> dict[str, Run]:
    with company.read() as snap:
        return {run.id: run for run in snap.ledger.live(RUNS).values() if (run.role, run.job) == (role, job)}
