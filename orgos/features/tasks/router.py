"""The router: journal each change of a task with the signal that it sends, and then write its file.

No model is called, and nothing is launched: a signal's `wake` is the scheduler's to act on.
"""

from contextlib import suppress
from typing import TYPE_CHECKING, Any

from orgos.core.signals.drafts import Draft
from orgos.core.signals.lifecycle import SIGNALS
from orgos.core.state import alerts
from orgos.core.state.transaction import HOUSEKEEPER, Transaction
from orgos.features.tasks import board, expiry, task_files
from orgos.features.tasks.board import Board, Task, load_board, usable_board
from orgos.features.tasks.history import ATTEMPTS, Attempts
from orgos.files import documents, text
from orgos.files.errors import OrgosError

if TYPE_CHECKING:
    from orgos.core.schedule.runs import Run

MANY = 10  # more tasks than this, changed by hand at once, are told in one signal


def settle(tx: Transaction, *, quiet: bool = False) -> None:
    """Finish what a crash left, route what people changed by hand, and take back leases that ran out."""
    tasks = usable_board(tx)
    if tasks is None:
        return
    for task in filter(None, map(tasks.tasks.get, tasks.unwritten)):
        with suppress(OrgosError):  # it reads as written meanwhile, and the next command tries again
            assert task.routed.edit
            _write(tx, task.path, tasks.files[task.path].need(), task.routed.edit["keys"])
    for task in [task for task in tasks.tasks.values() if task.routed.stale is not None]:
        with suppress(OrgosError):
            _mend_merge(tx, task)
    tasks = load_board(tx)
    lapsed = {task.id for task, _ in tasks.lapsed}
    changed = [
        task
        for task in tasks.tasks.values()
        if task.status != task.routed.status or task.routed.gone or tasks.is_handed_over(task)
    ]
    for task in filter(tasks.skips_qa, changed):
        alerts.raise_alert(tx, f"skipped-qa-{task.id}", skipped_qa(task))
    events = _by_hand(tx, tasks, [task for task in sorted(changed) if task.id not in lapsed], quiet)
    tx.untyped_append([*events, *_removals(tx, tasks)])
    for task, fields in tasks.lapsed:
        with suppress(OrgosError):
            give_back(tx, task, HOUSEKEEPER, fields)


def skipped_qa(task: Task) -> str:
    return f"The task {task.id} ({task.title}) skipped QA: it has a pull request, and was set to {task.status} by hand."


def adopt(tx: Transaction) -> None:
    """Journal task files that were just created in bulk, and tell nobody."""
    settle(tx, quiet=True)


def run_ended(tx: Transaction, run: "Run") -> None:
    """A run that ends still holding a task has lost an attempt, and the founder's brief says so."""
    tasks = usable_board(tx)
    if tasks is None:
        return
    for task in (*(task for task, _ in tasks.lapsed), *tasks.tasks.values()):
        if task.lease and task.lease.run == run.id:
            note = f"the run {run.id} ended ({run.outcome}) still holding it"
            fields = expiry.ending(tasks.workflow.rules, task.attempts, task.lease, "dead", tx.now, note)
            with suppress(OrgosError):  # its lease then runs out
                give_back(tx, task, HOUSEKEEPER, fields)
            alerts.raise_alert(tx, task.id, f"The task {task.id} ({task.title}) was left unfinished: {note}.")


def give_back(tx: Transaction, task: Task, actor: str, fields: dict[str, Any]) -> None:
    """End a lease, and put the task where its claim found it."""
    change(tx, task, "task.released", actor, load_board(tx).restored(task), fields, tell=False)


def change(
    tx: Transaction,
    task: Task,
    event: str,
    actor: str,
    keys: dict[str, Any],
    fields: dict[str, Any],
    *,
    tell: bool = True,
) -> None:
    """Set `keys` in a task's header. The event comes first, so that after a crash the next command can finish."""
    tasks = load_board(tx)
    file = tasks.files[task.path]
    after = task._replace(header=board.with_keys(task.header, keys))
    after = after._replace(status=keys.get("status", task.status))
    keys = {key: value for key, value in keys.items() if value != getattr(file.need(), key)}
    entry = {"event": event, "actor": actor, "task": task.id, **fields}
    if after.status != task.routed.status:
        entry |= _move(tx, tasks, after, entry, tell)
    elif tasks.is_handed_over(after):
        entry |= _handover(tx, tasks, after, actor, tell)
    if keys:
        # Refuse before anything is journalled.
        _with_keys(tx.docs.text(task.path), task.path, file.need(), keys)
        entry["edit"] = {"file": board.version(tx, task.path, file.digest), "keys": keys}
    tx.untyped_append([entry])
    if keys:
        _write(tx, task.path, file.need(), keys)
    if entry.get("lease") and event != "task.claimed":
        expiry.forget(tx, task.id)
    if after.status in tasks.workflow.closed:
        alerts.clear(tx, task.id)


def set_keys(tx: Transaction, task: Task, keys: dict[str, Any]) -> None:
    """Change keys that no event needs to know of."""
    _write(tx, task.path, load_board(tx).files[task.path].need(), keys)


def _move(tx: Transaction, tasks: Board, task: Task, entry: dict[str, Any], tell: bool) -> dict[str, Any]:
    """What an event carries when it changes a task's status. It consumes the signal that told of the last."""
    from orgos.features.tasks import messages

    draft = messages.of_move(tasks, task, entry["actor"], entry) if tell else None
    sends = [*filter(None, [draft]), *(messages.of_release(tasks, task) if task.routed.status else ())]
    return {
        "status": task.status,
        "previous": task.routed.status or None,
        "title": task.title,
        "assignee": tasks.assignee(task) or None,
        "pr": task.header.pr or None,
        "told": draft and draft.to,
        "told_by": draft and draft.id,
        "sends": [one.stored() for one in sends] or None,
        **_superseded(tx, task.routed.signal),
    }


def _handover(tx: Transaction, tasks: Board, task: Task, actor: str, tell: bool) -> dict[str, Any]:
    """What an event carries when the new assignee is told in place of the old."""
    from orgos.features.tasks import messages

    fields = verdict(tasks, task.status, task.header.report)
    draft = messages.of_move(tasks, task, actor, fields) if tell else None
    return {
        "reassigned": True,
        "assignee": tasks.assignee(task) or None,
        "told": draft and draft.to,
        "told_by": draft and draft.id,
        "sends": draft and [draft.stored()],
        **_superseded(tx, task.routed.signal),
    }


def _mend_merge(tx: Transaction, task: Task) -> None:
    """Two machines gave back one lease, and the merge may have put the later one's keys over a new claim."""
    keys = {"status": task.status} if task.status == task.routed.status else {}
    if task.lease and "assignee" in task.lease.back:
        keys["assignee"] = task.lease.holder
    change(tx, task, "task.edited", HOUSEKEEPER, keys, {"merged": True})


def _superseded(tx: Transaction, key: str) -> dict[str, Any]:
    signal = tx.ledger.live(SIGNALS).get(key) if key else None
    return {"signal": key, "shares": signal.waiting} if signal and signal.waiting and not signal.end else {}


def _by_hand(tx: Transaction, tasks: Board, changed: list[Task], quiet: bool) -> list[dict[str, Any]]:
    events = []
    for task in changed:
        name = "task.moved" if task.routed.status else "task.added"
        entry: dict[str, Any] = {"event": name, "actor": HOUSEKEEPER, "task": task.id, "by_hand": True}
        if task.status == task.routed.status:
            if tasks.is_handed_over(task):  # otherwise its file is back
                entry |= _handover(tx, tasks, task, HOUSEKEEPER, not quiet)
            events.append(entry | {"event": "task.edited"})
            continue
        entry |= verdict(tasks, task.status, task.header.report) | leaving(task)
        entry["quiet"] = quiet or len(changed) > MANY or None
        events.append(entry | _move(tx, tasks, task, entry, not quiet))
    return _gathered(tasks, events) if len(events) > MANY else events


def _gathered(tasks: Board, events: list[dict[str, Any]]) -> list[dict[str, Any]]:
    from orgos.features.tasks import messages

    groups: dict[object, list[dict[str, Any]]] = {}
    for event in events:
        if event.get("told"):
            groups.setdefault((tasks.tasks[event["task"]].status, event["told"]), []).append(event)
    for group in groups.values():
        if len(group) > MANY:
            stored = [event["sends"].pop(0) for event in group]
            drafts = [Draft(**{key: one[key] for key in one if key != "id"}) for one in stored]
            group[0]["sends"].append(
                messages.of_many([tasks.tasks[e["task"]] for e in group], drafts).stored()
            )
            for event in group:
                event.update(told_by=None, sends=event["sends"] or None)
    return events


def _removals(tx: Transaction, tasks: Board) -> list[dict[str, Any]]:
    attempts = tx.ledger.live(ATTEMPTS)
    return [
        {
            "event": "task.removed",
            "task": key,
            "open": tasks.routed[key].status not in tasks.workflow.closed or None,
            "lease": lease.id if (lease := attempts.get(key, Attempts()).lease) else None,
            **_superseded(tx, tasks.routed[key].signal),
        }
        for key in sorted(tasks.missing)
        if not tasks.routed[key].gone
    ]


def leaving(task: Task) -> dict[str, Any]:
    """The fields with which a move ends a task's lease and forgives its failed attempts."""
    return {"lease": task.lease and task.lease.id, "fresh": bool(task.attempts.failures) or None}


def verdict(tasks: Board, status: str, report: str) -> dict[str, Any]:
    """The fields of a move that is QA's verdict, and none for any other."""
    given = {"qa_pass": "pass", "qa_fail": "fail"}.get(tasks.workflow.acts_as(status))
    return {"verdict": given, "report": report or None} if given else {}


def _write(tx: Transaction, path: str, seen: task_files.Header, keys: dict[str, Any]) -> None:
    tx.edit(path, lambda content: _with_keys(content, path, seen, keys))


def _with_keys(content: str, path: str, seen: task_files.Header, keys: dict[str, Any]) -> str:
    """A key that a person has changed since it was `seen` keeps their value, and is routed in its turn."""
    now = _read(content, path)
    ours = {key: value for key, value in keys.items() if getattr(now, key, None) == getattr(seen, key, "")}
    for key, value in ours.items():
        content = task_files.with_key(content, key, tuple(value) if isinstance(value, list) else value)
    if _read(content, path) != board.with_keys(now, ours):
        names = text.one_line(", ".join(ours))
        raise OrgosError(f"orgos cannot set {names} in this header. Write one 'key: value' a line.", path)
    return content


def _read(content: str, path: str) -> task_files.Header:
    plain = content.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return documents.parse(plain, path, task_files.read).need()
