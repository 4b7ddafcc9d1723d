"""What GitHub's word on a pull request means for its task."""

from typing import Any, NamedTuple

from orgos.adapters.github.client import Pull, Run
from orgos.core.signals.drafts import Draft
from orgos.core.state.roles import FOUNDER
from orgos.core.state.transaction import Transaction
from orgos.features.tasks import router
from orgos.features.tasks.board import Task, load_board
from orgos.features.tasks.workflow import ASSIGNEE, Part
from orgos.files import text

ACTOR = "github"
BUILDING = ("pr_submitted", "ci_passed", "ci_failed")
JUDGED = ("qa_pass", "qa_fail")
_HARMLESS = ("success", "neutral", "skipped", "action_required", "")


class Build(NamedTuple):
    part: Part  # where it puts a task
    id: str  # a second workflow that fails makes no other red build; a new attempt does
    note: str = ""
    held: bool = False  # a run waits for a person's approval


def judge(runs: list[Run]) -> Build:
    """By each workflow's newest run. It is green only if all have completed, none badly, and one has succeeded."""
    newest = list({run.workflow: run for run in sorted(runs, key=lambda run: (run.id, run.attempt))}.values())
    key = text.digest(" ".join(f"{run.id}.{run.attempt}" for run in newest))
    conclusions = {run.conclusion for run in newest}
    if failed := [run for run in newest if run.conclusion not in _HARMLESS]:
        lines = (text.one_line(f"{run.name}: {run.conclusion} {run.url}", 300) for run in failed[:20])
        return Build("ci_failed", f"attempt {max(run.attempt for run in failed)}", "\n".join(lines))
    if "success" in conclusions and not conclusions & {"", "action_required"}:
        return Build("ci_passed", key)
    return Build("pr_submitted", "", held="action_required" in conclusions)


def apply(tx: Transaction, asked: Task, pull: Pull, runs: list[Run] | None) -> None:
    """Move the task that GitHub was `asked` about, unless it has changed meanwhile. Doing so twice changes nothing."""
    task, flow = load_board(tx).tasks.get(asked.id), load_board(tx).workflow
    if not task or (task.routed.turn, task.header.pr) != (asked.routed.turn, asked.header.pr):
        return None
    if pull.closed and not pull.merged:
        advice = "The task stays open. Give it another pull request, or cancel it."
        return _notice(tx, task, f"closed {pull.closed}", ASSIGNEE, "Closed without a merge", advice)
    if flow.acts_as(task.status) in (*BUILDING, *JUDGED):
        task = _follow(tx, task, pull.head, None if runs is None else judge(runs))
    last = flow.state_for("qa_pass") or flow.state_for("ci_passed")
    if pull.merged and (task.status == last or not last):
        _move(tx, task, "done", note=f"Its pull request {task.header.pr} was merged.")
    elif pull.merged:
        advice = f"The task is {task.status}, and stays open. It closes if it comes to {last}."
        _notice(tx, task, "merged", FOUNDER, "Merged without QA's pass", advice)
    return None


def _follow(tx: Transaction, task: Task, head: str, build: Build | None) -> Task:
    """A push voids what was said of the commit before it, QA's pass included."""
    part, routed = load_board(tx).workflow.acts_as, task.routed
    key = f"{head[:12]} {build.id}" if build else ""
    if routed.head not in ("", head):
        task = _move(tx, task, "pr_submitted", note=f"A new commit, {head[:7]}.", head=head)
    elif build and part(task.status) == "ci_failed" == build.part and routed.build not in ("", key):
        task = _move(tx, task, "pr_submitted", note="Its build was run again.")
    if build and part(task.status) == "pr_submitted" and key == routed.spent:
        advice = "QA rejected this very build. Push a fix, or run the build again."
        _notice(tx, task, f"spent {key}", ASSIGNEE, "No new build since the rejection", advice)
    elif build and part(task.status) in BUILDING:
        task = _move(tx, task, build.part, note=build.note or None, head=head, build=key)
        if build.held:
            advice = "Approve its run on GitHub."
            _notice(tx, task, f"held {head}", FOUNDER, "A build waits for approval", advice)
    if task.routed.head != head:
        tx.untyped_record("task.noticed", actor=ACTOR, task=task.id, head=head, build=key or None)
    return load_board(tx).tasks[task.id]


def _move(tx: Transaction, task: Task, part: Part, **fields: Any) -> Task:
    status = load_board(tx).workflow.state_for(part)
    if status not in ("", task.status):
        router.change(tx, task, "task.moved", ACTOR, {"status": status}, fields | router.leaving(task))
    return load_board(tx).tasks[task.id]


def _notice(tx: Transaction, task: Task, what: str, who: str, title: str, advice: str) -> None:
    tasks, notice = load_board(tx), f"{task.header.pr} {what}"
    if notice not in task.routed.noticed:
        to = tasks.workflow.recipients(who, tasks.assignee(task))
        body = f"Pull request {task.header.pr} of the task `{task.id}`. {advice}"
        draft = Draft("task-pr", to, f"{title}: {task.title}", body, task.header.priority, "orgos", wake=True)
        sends = [draft._replace(cause=task.id, rule=notice)]
        tx.untyped_record("task.noticed", sends, actor=ACTOR, task=task.id, notice=notice, note=title)
