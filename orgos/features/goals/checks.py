"""What `orgos check` finds in goals, and in the keys that name one."""

from collections.abc import Iterator

from orgos.core.schedule import jobs
from orgos.core.state.snapshot import Snapshot
from orgos.features.goals import goal_files, standing
from orgos.features.goals.standing import Goal
from orgos.features.tasks.board import usable_board
from orgos.files.errors import Problem, unknown


def problems(snap: Snapshot) -> Iterator[Problem]:
    files = snap.once(goal_files.read_folder)
    for file in files.values():
        yield from file.problems
    for goal in standing.goals(snap).values():
        yield from _goal_problems(snap, goal)
    for name, job in goal_files.job_keys(snap).items():
        if message := _mistake_in_goal_key(snap, job.goal):
            yield Problem(jobs.PATH, job.lines.get("goal"), "warning", f"{name}: {message}")
    board = usable_board(snap)
    for task in board.open_tasks() if board else ():
        if message := _mistake_unless_prose(snap, task.header.goal):
            yield Problem(task.path, None, "warning", message)
    for path, signal in goal_files.signal_keys(snap).items():
        if message := _mistake_unless_prose(snap, signal.goal):
            yield Problem(path, signal.lines.get("goal"), "warning", message)


def _goal_problems(snap: Snapshot, goal: Goal) -> Iterator[Problem]:
    header = goal.header
    if not snap.team.find(header.owner):
        message = f"owner: {unknown('role', header.owner, snap.team.roles)} Until then it is the founder's."
        yield Problem(goal.path, header.lines.get("owner"), "error", message)
    if message := _mistake_in_goal_key(snap, header.parent):
        yield Problem(goal.path, header.lines.get("parent"), "error", f"parent: {message}")
    above = [parent.id for parent in standing.parents(snap, goal)]
    if goal.id in above:
        message = f"parent goes in a circle ({' -> '.join([goal.id, *above])}). Change one."
        yield Problem(goal.path, header.lines.get("parent"), "error", message)
    if goal.trajectory and header.begins and goal.trajectory.by <= goal.trajectory.begins:
        yield Problem(goal.path, header.lines.get("by"), "error", "'by' is not after 'from'. Change one.")


def _mistake_unless_prose(snap: Snapshot, written: str) -> str:
    """People also write a sentence after `Goal:`, which is not meant as an id."""
    return "" if " " in written else _mistake_in_goal_key(snap, written)


def _mistake_in_goal_key(snap: Snapshot, written: str) -> str:
    """What is wrong with a key that should name a goal, or "". A goal that cannot be read is named elsewhere."""
    if not written or standing.named(snap, written):
        return ""
    ids = list(goal_files.by_id(snap))
    return "" if goal_files.bare_id(written) in ids else unknown("goal", written, ids)
