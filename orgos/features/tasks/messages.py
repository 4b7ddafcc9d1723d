"""What the router says: the signal for each move, and the one for a finished release."""

import shlex
from collections.abc import Iterator
from typing import Any

from orgos.core.signals.drafts import Draft
from orgos.core.signals.signal_files import type_name
from orgos.core.state.priorities import RANK
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import command
from orgos.features.tasks.board import Board, Task
from orgos.files import text

AGAIN = "RE-VERIFICATION REQUIRED"
_HAND_IN = "If you claim the task meanwhile, hand it in with `orgos task move {id} {pr_submitted}`."
_NO_RELEASE = ("no", "none", "false")
# For each part that a state plays: the signal's title, and what to do next.
_WORDS = {
    "new": ("New task", "If it should be done: `orgos task move {id} approved --assignee ROLE`"),
    "approved": ("Approved", "Take it: `{claim}`"),
    "ci_failed": ("Build failed", f"Mend it and push. {_HAND_IN}"),
    "ci_passed": (
        "Ready for QA",
        "Write a Markdown report with each finding as P1, P2 or P3, and a line 'Tests: ...'. "
        "Then `orgos task move {id} {qa_pass} --report FILE.md`, or the same with {qa_fail}.",
    ),
    "qa_fail": (
        "Rejected by QA",
        f"Mend every finding and push. After a new green build QA looks again. {_HAND_IN}",
    ),
    "qa_pass": (
        "Passed QA",
        "Merge its pull request, which closes the task. A further push sends it round again.",
    ),
}


def of_move(board: Board, task: Task, actor: str, fields: dict[str, Any]) -> Draft | None:
    """The signal that tells of `task` having come to its status, if anybody is told."""
    flow, written = board.workflow, task.header
    to = tuple(who for who in flow.told(task.status, board.assignee(task)) if not who == actor == FOUNDER)
    if not to:
        return None
    part = flow.acts_as(task.status)
    title, advice = _WORDS.get(part, (f"Now {task.status}", ""))
    advice = "" if part == "new" and "approved" not in flow.states else advice
    earlier = task.routed.rejected if part == "ci_passed" else ""
    facts = {
        "Task": f"`{task.id}`, in {task.path}",
        "Assignee": board.assignee(task) or "nobody yet",
        "Waits for": ", ".join(board.blockers(task)),
        "Proposal": written.proposal,
        "Pull request": written.pr,
        "QA's report": fields.get("report"),
        "Earlier report": earlier,
    }
    names = {part: flow.state_for(part) for part in ("pr_submitted", "qa_pass", "qa_fail")}
    blocks = [
        f"{AGAIN}. QA rejected this before: check every finding of {earlier} first." if earlier else "",
        "\n".join(f"- {name}: {value}" for name, value in facts.items() if value),
        text.quoted(fields.get("note") or ""),
        advice.format(id=shlex.quote(task.id), claim=command("task claim", task.id), **names),
    ]
    return Draft(
        type_name(f"task-{task.status}"),
        to,
        f"{AGAIN if earlier else title}: {task.title}",
        "\n\n".join(filter(None, blocks)),
        written.priority,
        "orgos",
        wake=to != (actor,),
        cause=task.id,
        rule=f"move {task.routed.turn + 1}",
    )


def of_many(tasks: list[Task], drafts: list[Draft]) -> Draft:
    """One signal in place of many that say the same to the same people."""
    status, named = tasks[0].status, "".join(f"- `{task.id}`: {task.title}\n" for task in tasks[:30])
    return drafts[0]._replace(
        title=f"{len(tasks)} tasks are now {status}",
        body=f"{named}\nSee them all: `{command('task list --status', status)}`",
        priority=min((draft.priority for draft in drafts), key=RANK.__getitem__),
        rule=text.digest(" ".join(draft.id for draft in drafts)),
    )


def of_release(board: Board, task: Task) -> Iterator[Draft]:
    """`pipeline-done`, if closing `task` finishes a release. A pull request that names none is its own."""
    name, flow = task.header.release, board.workflow
    if task.status not in flow.closed or name.casefold() in _NO_RELEASE or not (name or task.header.pr):
        return
    alone = name.casefold() in ("", "yes", "true")
    others = (
        t for t in board.tasks.values() if t.header.release.casefold() == name.casefold() and t.id != task.id
    )
    members = [task] if alone else sorted([task, *others])
    done = [member for member in members if member.status == flow.state_for("done")]
    if done and all(member.status in flow.closed for member in members):
        lines = (
            f"- {t.title} (`{t.id}`{t.header.pr and ', pull request '}{t.header.pr})"
            + (": set to done by hand, and skipped QA" if board.skips_qa(t) else "")
            for t in done[:200]
        )
        yield Draft(
            "pipeline-done",
            title=f"Released: {task.title if alone else name}",
            body="\n".join(lines),
            sender="orgos",
            cause=task.id if alone else f"release {name.casefold()}",
            rule=text.digest(" ".join(member.id for member in done)),
        )
