"""What an undo does to tasks: each goes back to its status and keys, with nobody told of a move."""

from orgos.core.state.snapshot import Snapshot
from orgos.features.receipts import on_disk
from orgos.features.receipts.plan import Plan
from orgos.features.receipts.receipt import Receipt
from orgos.features.receipts.store import Store, Version
from orgos.features.receipts.trail import TaskStep
from orgos.features.tasks import header_edits, task_files
from orgos.features.tasks.board import Task, file_version, load_board
from orgos.features.tasks.events import (
    COSTS_AN_ATTEMPT,
    NEW_TEXT,
    Edit,
    HeaderKeys,
    Rejection,
    Routing,
    TaskChange,
    TaskEdited,
    TaskMoved,
    TaskReleased,
    TaskRemoved,
)
from orgos.features.tasks.history import ROUTED, Routed, RoutedEvent
from orgos.files import documents
from orgos.files.errors import OrgosError


def add_tasks(plan: Plan, snap: Snapshot, receipt: Receipt) -> None:
    for task_id in receipt.trail.tasks:
        undoing = _TaskUndo(plan, snap, receipt, task_id)
        try:
            undoing.add_to_plan()
        except OrgosError as error:  # the workflow or the task's file cannot be read or edited
            undoing.keep(str(error))


class _TaskUndo:
    def __init__(self, plan: Plan, snap: Snapshot, receipt: Receipt, task_id: str) -> None:
        self._plan = plan
        self._snap = snap
        self._id = task_id
        self._run_id = receipt.run.id
        self._founder_edits = receipt.trail.founder_edits
        self._steps: list[TaskStep] = [step for step in receipt.trail.task_steps if step.task == task_id]
        path_start = f"{task_files.FOLDER}/{task_id}."  # with any extension
        self._change = next((change for change in receipt.files if change.path.startswith(path_start)), None)

        events = snap.ledger.events(ROUTED, task_id)
        own_places = [place for place, event in enumerate(events) if receipt.trail.caused(event)]
        first = own_places[0]
        last = own_places[-1]
        # The task just before the run's first event and just after its last, and others' events between those.
        self._before = self._folded(events[:first])
        self._after = self._folded(events[: last + 1])
        self._between = [event for event in events[first:last] if not receipt.trail.caused(event)]

    def add_to_plan(self) -> None:
        board = load_board(self._snap)
        task = board.tasks.get(self._id)
        if self._plan.was_undone("task", self._id):
            self._leave_file_alone()
        elif self._id in board.unreadable:
            self.keep("the file of this task cannot be read. See: orgos check")
        elif task is None:
            self._plan_missing()
        elif why := self._later_change(task):
            self.keep(why)
        else:
            self._allow_for_release(task)
            if self._before.status:
                self._put_back(task)
            else:  # the run added it
                self._remove(task)

    def keep(self, why: str) -> None:
        """Its file and its signals stay with it, or they would tell of a status that it does not have."""
        self._plan.keep(self._id, why)
        self._leave_file_alone()
        for step in self._steps:
            sent = [draft.id for draft in step.sends] if isinstance(step, TaskChange) else []
            for signal_id in filter(None, (step.signal, *sent)):
                self._plan.kept_signals[signal_id] = (
                    f"this signal goes with the task {self._id}, which is kept"
                )

    def _later_change(self, task: Task) -> str:
        if self._between:
            return f"{self._between[-1].actor} changed this task while the run was going"
        if task.status != self._after.status:
            return f"this task has moved to {task.status} since"
        own_leases = [step.lease for step in self._steps]
        if task.lease and task.lease.id not in own_leases:
            return f"{task.lease.holder} holds this task now"
        if self._before.status and self._before.status not in load_board(self._snap).workflow.states:
            return f"the workflow no longer has the state {self._before.status}"
        return ""

    def _plan_missing(self) -> None:
        """A task that the run deleted comes back with its file, which is planned as any other is."""
        if not self._after.gone and self._before.status:
            self.keep("the file of this task has been removed since")

    def _allow_for_release(self, task: Task) -> None:
        """A task that the run still held was taken back after the second capture. That is no later change."""
        last = self._steps[-1]
        text_at_end = self._text_of(self._change.after) if self._change else None
        if not (isinstance(last, TaskReleased) and last.edit and self._change and text_at_end):
            return
        header = documents.parse(text_at_end, task.path, task_files.read).need()
        released = header_edits.set_keys(text_at_end, task.path, header, last.edit.keys)
        version = on_disk.version_now(self._snap.root / task.path)
        if version and released == self._snap.docs.text(task.path):
            self._plan.as_left[task.path] = version
            self._change = self._change._replace(after=version)

    def _remove(self, task: Task) -> None:
        if self._change is None:
            self.keep("the run added this task, but no copy here shows that it is unchanged. Delete its file")
        elif on_disk.version_now(self._snap.root / task.path) != self._change.after:
            self.keep("the run added this task, but it has been edited since")
        else:
            self._plan.certain_paths.add(task.path)
            self._plan.events.append(TaskRemoved(task=self._id, lease=task.lease.id if task.lease else None))
            self._plan.undo("task", self._id, "task removed")

    def _put_back(self, task: Task) -> None:
        old_text = self._text_of(self._change.before) if self._change else None
        keys = self._keys_to_restore(task, old_text)
        event = self._event(task)
        if keys:
            file = load_board(self._snap).files[task.path]
            restored = header_edits.set_keys(self._snap.docs.text(task.path), task.path, file.need(), keys)
            if restored == old_text:
                self._plan.certain_paths.add(task.path)  # nothing but these keys has changed
            # The router writes these, unless the whole file is restored first.
            edit = Edit(file=file_version(self._snap, task.path, file.digest), keys=keys)
            event = event.updated(Routing(edit=edit))
        if not any(isinstance(step, TaskEdited) and step.note == NEW_TEXT for step in self._steps):
            # The run's commands changed only keys, so whatever else changed was typed into the file.
            self._plan.doubts[task.path] = self._founder_edits.doubt(task.path)
        self._plan.events.append(event)
        self._plan.undo("task", self._id, f"task put back as {self._before.status}")

    def _event(self, task: Task) -> TaskChange:
        before = self._before
        # `reassigned` makes the signal that told of its old status count as the current one again.
        routing = Routing(reassigned=True, assignee=before.assignee or None, told_by=before.signal or None)
        releases = [step for step in self._steps if isinstance(step, TaskReleased)]
        lost_an_attempt = any(release.how in COSTS_AN_ATTEMPT for release in releases)
        if task.status == before.status and not task.lease and not lost_an_attempt:
            return TaskEdited(task=self._id).updated(routing)
        moved = TaskMoved(
            task=self._id,
            status=before.status,
            previous=task.status,
            title=task.title,
            note=f"The run {self._run_id} was undone.",
            quiet=True,
            lease=task.lease.id if task.lease else None,
            fresh=lost_an_attempt or None,
            head=before.head,
            build=before.build,
            rejection=Rejection(report=before.rejection_report, build=before.rejected_build),
        )
        return moved.updated(routing)

    def _keys_to_restore(self, task: Task, old_text: str | None) -> HeaderKeys:
        """Those that the run set and nobody has set since, with their old values."""
        old: HeaderKeys = {"status": self._before.status, "assignee": self._before.assignee}
        if old_text is not None:
            old = documents.parse(old_text, task.path, task_files.read).need()._asdict()
        written: HeaderKeys = {"status": self._after.status}
        for step in self._steps:
            if isinstance(step, TaskChange) and step.edit:
                written |= step.edit.keys
        now = task.header._asdict() | {"status": task.status}
        still_written = [key for key, value in written.items() if (now.get(key) or "") == (value or "")]
        if unknown := [key for key in still_written if key not in old]:
            self._plan.keep(self._id, f"no copy here has this task's old {', '.join(unknown)}")
        old["status"] = self._before.status  # the journal's, since the old file may have named none
        return {key: old[key] for key in still_written if key in old and old[key] != now[key]}

    def _text_of(self, version: Version | None) -> str | None:
        """As the board would read it."""
        if version is None:
            return None
        content = Store(self._snap.clone.own).read([version.blob]).get(version.blob)
        if content is None:
            return None
        return content.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")

    def _leave_file_alone(self) -> None:
        if self._change:
            self._plan.settled_paths.add(self._change.path)

    def _folded(self, events: list[RoutedEvent]) -> Routed:
        routed = None
        for event in events:
            routed = ROUTED.fold(routed, event, self._id)
        return routed or Routed()
