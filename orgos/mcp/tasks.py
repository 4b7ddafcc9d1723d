"""Tools for tasks."""

from typing import Annotated, Literal

from pydantic import Field

from orgos.core.state.snapshot import Snapshot
from orgos.features.goals import standing
from orgos.features.tasks import leases, moves, qa, views
from orgos.features.tasks.board import Task, load_board
from orgos.features.tasks.branches import checkouts
from orgos.mcp.toolset import Toolset, read_only

Id = Annotated[str, Field(description="The task's id, or a unique prefix of it.")]
Lease = Annotated[str, Field(description="The lease's id from task_claim: refuse if it has been taken over.")]


class TaskTools(Toolset):
    @read_only
    def task_list(
        self,
        *,
        id: Annotated[str, Field(description="Show this one task, with its text and history.")] = "",
        status: Annotated[
            str, Field(description="A state of the workflow, or 'all': everyone's tasks.")
        ] = "",
        limit: Annotated[int, Field(ge=1, le=200)] = 20,
    ) -> object:
        """List the tasks that you can claim now, by priority; or those in a state; or read one."""
        with self.company.read() as snap:
            board = load_board(snap)
            if id:
                task = board.find(id)
                return {
                    **views.as_json(snap, task),
                    "body": views.body(snap, task),
                    "history": views.history(snap, task),
                }
            if status:
                only_status = "" if status == "all" else status
                tasks = board.listing(None, only_status)
            else:
                tasks = board.ready(self.role)
            listed = [views.as_json(snap, task) for task in tasks[:limit]]
            return {"tasks": listed, "total": len(tasks), "unreadable": len(board.unreadable)}

    def task_add(
        self,
        *,
        title: str,
        body: Annotated[
            str, Field(description="Markdown: what is wanted, and how to tell that it is done.")
        ] = "",
        priority: Annotated[str, Field(description="critical, high, normal or low.")] = "",
        assignee: Annotated[str, Field(description="A role or a department.")] = "",
        depends_on: Annotated[tuple[str, ...], Field(description="Ids of the tasks that come first.")] = (),
        goal: Annotated[str, Field(description="The id of the goal that it serves.")] = "",
    ) -> object:
        """Add a piece of work to the board. The workflow tells whoever has to approve it."""
        with self.company.write(self.role) as tx:
            goal_id = standing.find(tx, goal).id if goal else None
            task = moves.add(
                tx, title, body, priority=priority, assignee=assignee, depends_on=depends_on, goal=goal_id
            )
            return views.as_json(tx, task)

    def task_claim(
        self, id: Annotated[str, Field(description="By default the first that is ready.")] = ""
    ) -> object:
        """Take a task before you work on it, under a lease that nobody else can get.

        If it has a `checkpoint`, go on from there. End with task_move, or give it back with task_lease.
        """
        task, shown = leases.claim_and_show(self.company, self.role, id or None, _with_its_json)
        worktree = checkouts.enter(self.company, task)
        return {**shown, "worktree": worktree or None}

    def task_lease(
        self,
        *,
        id: Id,
        action: Literal["heartbeat", "release", "fail"],
        checkpoint: Annotated[
            str, Field(description="What is done and what is next, for the next holder.")
        ] = "",
        note: Annotated[str, Field(description="Why you release or fail it.")] = "",
        lease: Lease = "",
    ) -> object:
        """Extend your lease and save your place (heartbeat), or give a task back: `fail` counts as an attempt."""
        with self.company.act(self.role) as tx:
            if action == "heartbeat":
                return views.as_json(tx, leases.heartbeat(tx, id, checkpoint or note, lease))
            task = leases.release(tx, id, note, failed=action == "fail", checkpoint=checkpoint, lease=lease)
            return views.as_json(tx, task)

    def task_move(
        self,
        *,
        id: Id,
        status: Annotated[
            str, Field(description="Such as approved, pr_submitted, qa_pass, qa_fail or done.")
        ],
        note: Annotated[str, Field(description="Passed on. Required for done: what came of the task.")] = "",
        pr: Annotated[str, Field(description="Its pull request: 12, owner/repo#12 or the URL.")] = "",
        branch: Annotated[str, Field(description="Or its local branch; by default your worktree's.")] = "",
        assignee: Annotated[str, Field(description="A role or a department.")] = "",
        proposal: Annotated[str, Field(description="The path of what is to be built, from the root.")] = "",
        report: Annotated[str, Field(description="For a QA verdict: the report's whole Markdown text.")] = "",
        lease: Lease = "",
    ) -> object:
        """Move a task along the workflow, or finish it. Whoever is next is told and woken, so send no signal."""
        with self.company.act(self.role) as tx:
            task = moves.move(
                tx,
                id,
                status,
                note,
                qa.Report(text=report) if report else None,
                lease,
                pr=pr,
                branch=branch,
                assignee=assignee,
                proposal=proposal,
            )
            unblocked = [other.id for other in moves.unblocked(load_board(tx), task)]
            return {**views.as_json(tx, task), "unblocked": unblocked}


def _with_its_json(snap: Snapshot, task: Task) -> tuple[Task, dict[str, object]]:
    return task, {**views.as_json(snap, task), "body": views.body(snap, task)}
