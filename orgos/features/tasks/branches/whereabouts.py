"""Which machine has a task's branch. A sync carries the task to every machine, and the branch to none."""

from orgos.core.schedule import dispatch, jobs
from orgos.core.state import machines
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot
from orgos.features.tasks.board import Task, load_board
from orgos.features.tasks.branches import repository
from orgos.features.tasks.builds import Notice, short
from orgos.features.tasks.workflow import ASSIGNEE


def is_here(snap: Snapshot, task: Task) -> bool:
    """It is where it was handed in. If its status was only typed, it is taken to be where its assignee runs."""
    if task.routed.machine:
        return dispatch.is_ours(snap, task.routed.machine)
    return _runs_here(snap, ASSIGNEE, task)


def where_it_is(task: Task) -> str:
    place = task.routed.machine or "another machine"
    return f"{task.local_branch} was handed in on {place}, and orgos carries no branch between machines."


def obstacle(snap: Snapshot, task: Task) -> Notice | None:
    """Why a task whose branch is on another machine cannot go on, if that is for this one to say."""
    workflow = load_board(snap).workflow
    machine = task.routed.machine
    if (
        workflow.acts_as(task.status) == "ci_passed"
        and _runs_here(snap, "qa", task)
        and lacks_commit(snap, task)
    ):
        advice = (
            f"QA runs on {snap.clone.machine}, which lacks the commit {short(task.routed.head)}. {where_it_is(task)} "
            "Fetch it into the assignee's workdir there, or run QA where the branch is."
        )
        return Notice(
            key=f"unseen {task.routed.head}", to=FOUNDER, title="QA cannot see the branch", advice=advice
        )
    if machine and _runs_here(snap, ASSIGNEE, task) and not machines.cluster(snap).is_alive(machine):
        advice = (
            f"It was handed in on {machine}, which is silent, so nothing checks it or sees its merge. "
            "Start orgos there, or bring the branch to another machine and hand it in again from that."
        )
        return Notice(
            key=f"silent {task.routed.turn}", to=FOUNDER, title="Nobody follows the branch", advice=advice
        )
    return None


def lacks_commit(snap: Snapshot, task: Task) -> bool:
    """Whether this machine is without the commit that the task's status speaks of."""
    commit = task.routed.head
    return bool(commit) and repository.search_for(snap, task).find(commit=commit) is None


def _runs_here(snap: Snapshot, office: str, task: Task) -> bool:
    """`office` is as in a state's `tell`. Where it is no role, the primary stands for it."""
    board = load_board(snap)
    holders = board.workflow.recipients(office, board.assignee(task))
    roles = [name for holder in holders for name in snap.team.members(holder) if name in snap.team.roles]
    return machines.is_here(snap, jobs.role_home(snap, roles[0]) if roles else "")
