"""Following the branches that were handed in: a new commit, the check's result, and the merge."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event
from typing import BinaryIO, NamedTuple

from orgos.core.company import Company
from orgos.core.runner import tick
from orgos.core.schedule import jobs
from orgos.core.state import alerts
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.features.tasks import branch_watch, builds
from orgos.features.tasks.board import Board, Task, by_urgency, usable_board
from orgos.features.tasks.branches import checkouts, ci, repository, whereabouts
from orgos.features.tasks.branches.repository import Repository, Search
from orgos.features.tasks.builds import Build, Notice
from orgos.features.tasks.workflow import ASSIGNEE
from orgos.files import lock
from orgos.files.errors import OrgosError

_ALERT = "ci"


class _Watched(NamedTuple):
    task: Task
    search: Search
    has_passed_qa: bool
    check: ci.Check | None  # where it waits for one


class _Branch(NamedTuple):
    """What git says of it."""

    repository: Repository
    head: str
    is_merged: bool


def follow(company: Company) -> None:
    for watched in _watched(company):
        _follow_branch(company, watched)
    for task, notice in _obstacles_elsewhere(company):
        with _unless_changed(company, task) as (tx, unchanged):
            if unchanged:
                builds.tell_once(tx, unchanged, notice)


def run_checks(company: Company, stop: Event) -> None:
    """A result is journalled once it is there, so after a crash its check is run again."""
    held = lock.acquire(company.own / ci.FOLDER / "lock")
    if held is None:
        return  # another tick is checking, one commit at a time
    with held:
        for watched in _watched(company):
            if not stop.is_set():
                _run_check(company, watched, held, stop)


def _obstacles_elsewhere(company: Company) -> list[tuple[Task, Notice]]:
    """Those of the branches that other machines have, and of which nobody has been told."""
    with company.read() as snap:
        board = usable_board(snap)
        tasks = board.branches_in_review() if board else []
        found = (
            (task, whereabouts.obstacle(snap, task)) for task in tasks if not whereabouts.is_here(snap, task)
        )
        return [(task, notice) for task, notice in found if notice and not builds.is_told(task, notice)]


def _watched(company: Company) -> list[_Watched]:
    with company.read() as snap:
        board = usable_board(snap)
        if board is None:
            return []
        tasks = board.branches_in_review()
        if not tasks:
            branch_watch.turn_off(company.own)
            return []
        busy = _tasks_at_work(snap)
        here = (task for task in tasks if task.id not in busy and whereabouts.is_here(snap, task))
        return [_watch(snap, board, task) for task in by_urgency(here)]


def _watch(snap: Snapshot, board: Board, task: Task) -> _Watched:
    workflow = board.workflow
    part = workflow.acts_as(task.status)
    check = None
    if (
        part == "pr_submitted"
        and workflow.rules.ci
        and workflow.has_ci_states
        and not jobs.is_everything_paused(snap)
    ):
        check = ci.prepare(snap, workflow.rules.ci)
    search = repository.search_for(snap, task)
    return _Watched(task=task, search=search, has_passed_qa=task.status == workflow.last_check, check=check)


def _tasks_at_work(snap: Snapshot) -> set[str]:
    """Those on whose branches a run is going. Its commits count once it has ended, not one by one."""
    going = (checkouts.load(snap.clone.own, run.id) for run in tick.running(snap))
    return {checkout.task for checkout in going if checkout and not checkout.is_review}


def _look_up(watched: _Watched) -> _Branch | None:
    """None where the branch is gone, and was not merged."""
    task = watched.task
    found = watched.search.find(task.local_branch, task.routed.head)
    if found is None:
        return None
    tip = found.head(task.local_branch)
    head = tip or task.routed.head
    is_merged = found.is_merged(head) or (watched.has_passed_qa and found.is_squashed(head))
    return _Branch(repository=found, head=head, is_merged=is_merged) if tip or is_merged else None


def _follow_branch(company: Company, watched: _Watched) -> None:
    branch = _look_up(watched)
    if branch and branch.head == watched.task.routed.head and not branch.is_merged:
        return  # as nearly always, and then the company is not locked for writing
    with _unless_changed(company, watched.task) as (tx, task):
        if task and branch:
            followed = builds.follow_commit(tx, task, branch.head, None)
            if branch.is_merged:
                builds.close_merged(tx, followed)
        elif task:
            advice = (
                "It is not in the assignee's workdir. Bring it back, name another branch, or cancel the task."
            )
            notice = Notice(
                key=f"gone {task.routed.turn}", to=ASSIGNEE, title="No such branch", advice=advice
            )
            builds.tell_once(tx, task, notice)


def _run_check(company: Company, watched: _Watched, held: BinaryIO, stop: Event) -> None:
    check = watched.check
    branch = _look_up(watched) if check else None
    if check is None or branch is None:
        return
    # A build that QA has rejected is not run again. Giving it as it was has the assignee told so.
    build: Build | None = Build(outcome="ci_passed", id=check.build_id(branch.head))
    if check.build_id(branch.head) != watched.task.routed.rejected_build:
        try:
            folder = company.own / ci.FOLDER
            build = check.run(branch.repository.top, branch.head, folder=folder, lock=held, stop=stop)
        except (OrgosError, OSError) as error:
            _alert(company, f"The branch of the task {watched.task.id} cannot be checked: {error}")
            return
    if build is None or _look_up(watched) != branch:
        return  # a commit has come meanwhile, and the next round checks that
    with _unless_changed(company, watched.task) as (tx, task):
        alerts.clear(tx, _ALERT)
        if task:
            builds.follow_commit(tx, task, branch.head, build)


def _alert(company: Company, message: str) -> None:
    with company.write() as tx:
        if not alerts.is_raised(tx, _ALERT):
            alerts.raise_alert(tx, _ALERT, message)


@contextmanager
def _unless_changed(company: Company, asked: Task) -> Iterator[tuple[Transaction, Task | None]]:
    """The task as it is now, or None if it has moved on while no lock was held."""
    with company.write() as tx:
        board = usable_board(tx)
        task = board.tasks.get(asked.id) if board else None
        is_same = task and (task.status, task.local_branch) == (asked.status, asked.local_branch)
        yield tx, task if is_same else None
