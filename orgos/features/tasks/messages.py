"""What the router says: the signal for each move, and the one for a finished release."""

import shlex

from orgos.core.signals.drafts import Draft
from orgos.core.signals.signal_files import type_name
from orgos.core.state.priorities import RANK
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import command
from orgos.core.state.transaction import HOUSEKEEPER
from orgos.features.tasks.board import Board, Task
from orgos.features.tasks.workflow import Workflow
from orgos.files import text

_REVERIFY = "RE-VERIFICATION REQUIRED"
_HAND_IN = "If you claim the task meanwhile, hand it in with `orgos task move {id} {pr_submitted}`."
# Both are by the part that the new state acts as.
_TITLES = {
    "new": "New task",
    "approved": "Approved",
    "ci_failed": "Build failed",
    "ci_passed": "Ready for QA",
    "qa_fail": "Rejected by QA",
    "qa_pass": "Passed QA",
}
_ADVICE = {
    "new": "If it should be done: `orgos task move {id} approved --assignee ROLE`",
    "approved": "Take it: `{claim}`",
    "ci_failed": f"Mend it and {{send}}. {_HAND_IN}",
    "ci_passed": (
        "Write a Markdown report with each finding as P1, P2 or P3, and a line 'Tests: ...'. "
        "Then `orgos task move {id} {qa_pass} --report FILE.md`, or the same with {qa_fail}."
    ),
    "qa_fail": f"Mend every finding and {{send}}. After a new green build QA looks again. {_HAND_IN}",
    "qa_pass": "Merge its {code}, which closes the task. A further {send} sends it round again.",
}

# What `release` may say in place of a name.
_NO_RELEASE = ("no", "none", "false")
_OWN_RELEASE = ("", "yes", "true")
_TASKS_IN_JOINT_SIGNAL = 30
_TASKS_IN_RELEASE_SIGNAL = 200


def move_signal(
    board: Board, task: Task, actor: str, *, note: str | None = None, report: str | None = None
) -> Draft | None:
    """The signal that tells of `task` having come to its status, if anybody is told."""
    workflow = board.workflow
    to = workflow.told_of(task.status, board.assignee(task))
    if actor == FOUNDER:  # a role is reminded of its own move, since its next run has forgotten it
        to = tuple(recipient for recipient in to if recipient != FOUNDER)
    if not to:
        return None
    part = workflow.acts_as(task.status)
    title = _TITLES.get(part, f"Now {task.status}")
    earlier_report = task.routed.rejection_report if part == "ci_passed" else ""
    paragraphs = [
        _facts(board, task, report, earlier_report),
        text.quoted(note or ""),
        _advice(workflow, task),
    ]
    if earlier_report:
        title = _REVERIFY
        warning = f"{_REVERIFY}. QA rejected this before: check every finding of {earlier_report} first."
        paragraphs.insert(0, warning)
    return Draft(
        type=type_name(f"task-{task.status}"),
        to=to,
        title=f"{title}: {task.title}",
        body="\n\n".join(filter(None, paragraphs)),
        priority=task.header.priority,
        sender=HOUSEKEEPER,
        wake=to != (actor,),  # a reminder of one's own move can wait for the next run
        cause=task.id,
        # The turn is the same on every clone, so two that route one move make one signal.
        rule=f"move {task.routed.turn + 1}",
    )


def joint_signal(tasks: list[Task], drafts: list[Draft]) -> Draft:
    """One signal in place of many that say the same to the same people."""
    status = tasks[0].status
    listed = "".join(f"- `{task.id}`: {task.title}\n" for task in tasks[:_TASKS_IN_JOINT_SIGNAL])
    most_urgent = min((draft.priority for draft in drafts), key=lambda priority: RANK[priority])
    see_all = command("task list --status", status)
    return drafts[0]._replace(
        title=f"{len(tasks)} tasks are now {status}",
        body=f"{listed}\nSee them all: `{see_all}`",
        priority=most_urgent,
        rule=text.digest(" ".join(draft.id for draft in drafts)),
    )


def pipeline_done_signal(board: Board, task: Task) -> Draft | None:
    """`pipeline-done`, if closing `task` finishes a release. Reviewed code that names none is its own."""
    workflow = board.workflow
    release = task.header.release.casefold()
    if (
        task.status not in workflow.closed
        or release in _NO_RELEASE
        or not (release or board.needs_review(task))
    ):
        return None
    is_alone = release in _OWN_RELEASE
    members = [task] if is_alone else _release_members(board, task)
    done = [member for member in members if member.status == workflow.state_for("done")]
    # A release whose tasks were all cancelled has released nothing.
    if not done or any(member.status not in workflow.closed for member in members):
        return None
    name = task.title if is_alone else task.header.release
    return Draft(
        type="pipeline-done",
        title=f"Released: {name}",
        body="\n".join(_release_line(board, member) for member in done[:_TASKS_IN_RELEASE_SIGNAL]),
        sender=HOUSEKEEPER,
        cause=task.id if is_alone else f"release {release}",
        # A task that is reopened and closed again makes the same signal, which is not sent twice.
        rule=text.digest(" ".join(member.id for member in done)),
    )


def skipped_qa(task: Task) -> str:
    return (
        f"The task {task.id} ({task.title}) skipped QA: "
        f"it has the {task.code}, and was set to {task.status} by hand."
    )


def _facts(board: Board, task: Task, report: str | None, earlier_report: str) -> str:
    facts = {
        "Task": f"`{task.id}`, in {task.path}",
        "Assignee": board.assignee(task) or "nobody yet",
        "Waits for": ", ".join(board.blockers(task)),
        "Proposal": task.header.proposal,
        "Pull request": task.header.pr,
        "Branch": task.header.branch,
        "QA's report": report,
        "Earlier report": earlier_report,
    }
    return "\n".join(f"- {name}: {value}" for name, value in facts.items() if value)


def _advice(workflow: Workflow, task: Task) -> str:
    """What to do next, in the workflow's own names for the states."""
    part = workflow.acts_as(task.status)
    if part == "new" and "approved" not in workflow.states:
        return ""  # the advice would name a state that this workflow lacks
    return _ADVICE.get(part, "").format(
        id=shlex.quote(task.id),
        code=task.code if task.local_branch else "pull request",
        send="commit" if task.local_branch else "push",
        claim=command("task claim", task.id),
        pr_submitted=workflow.state_for("pr_submitted"),
        qa_pass=workflow.state_for("qa_pass"),
        qa_fail=workflow.state_for("qa_fail"),
    )


def _release_members(board: Board, task: Task) -> list[Task]:
    """The tasks of its release, by id. The board's own copy of `task` is from before this move."""
    release = task.header.release.casefold()
    others = (other for other in board.tasks.values() if other.id != task.id)
    return sorted([task, *(other for other in others if other.header.release.casefold() == release)])


def _release_line(board: Board, task: Task) -> str:
    code = f", {task.code}" if board.needs_review(task) else ""
    warning = ": set to done by hand, and skipped QA" if board.skips_qa(task) else ""
    return f"- {task.title} (`{task.id}`{code}){warning}"
