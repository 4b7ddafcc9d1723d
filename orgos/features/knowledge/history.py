"""`orgos history`: the journal, by role, signal, task, run or decision."""

from contextlib import suppress
from typing import NamedTuple

from orgos.core.schedule import runs
from orgos.core.signals import inbox
from orgos.core.state.snapshot import Snapshot
from orgos.features.decisions import record
from orgos.files import folders, records, text
from orgos.files.errors import OrgosError, unknown
from orgos.files.events import Event, Line
from orgos.files.queries import Mention, Where

# Lines of every name are shown, so they are described by whichever of these keys they have.
_SUBJECT_KEYS = ("signal", "task", "decision", "lesson", "meeting", "goal", "hook", "run", "job", "path")
_DETAIL_KEYS = (
    "outcome",
    "status",
    "state",
    "value",
    "error",
    "to",
    "title",
    "added",
    "note",
    "reason",
    "text",
)
_TASKS = "company/tasks"  # not imported, so that the history works without the tasks feature


class Filters(NamedTuple):
    """Each as the user typed it."""

    role: str = ""
    signal: str = ""
    task: str = ""
    run: str = ""
    decision: str = ""
    since: str = ""


def lines(snap: Snapshot, filters: Filters, *, limit: int) -> list[Line]:
    """The last `limit` lines that pass every filter, oldest first."""
    mentions = []
    if filters.role:
        mentions.append(Mention(_find_actor(snap, filters.role), keys=("actor", "role"), is_actor=True))
    if filters.signal:
        signal = inbox.find(snap, filters.signal).id
        mentions.append(Mention(signal, keys=("signal", "cause", "thread")))
    if filters.task:
        task = _find_task(snap, filters.task)
        mentions.append(Mention(task, keys=("task", "cause")))
    if filters.run:
        mentions.append(Mention(runs.find(snap, filters.run).id, keys=("run", "in_run")))
    if filters.decision:
        mentions.append(Mention(record.find(snap, filters.decision).id, keys=("decision", "cause")))
    since = None
    if filters.since:
        since = records.convert(records.Deadline, filters.since, "since").back(snap.zone, snap.now)
    where = Where(mentioning=mentions, since=since)
    return snap.journal.lines(where, newest=limit)


def narrow_to(snap: Snapshot, filters: Filters, name: str) -> Filters:
    """The filters with one more, for a name that may be a role's, task's, signal's, run's or decision's."""
    if snap.team.find(name):
        return filters._replace(role=name)
    if len(_tasks_meant(snap, name)) == 1:
        return filters._replace(task=name)
    with suppress(OrgosError):
        inbox.find(snap, name)
        return filters._replace(signal=name)
    with suppress(OrgosError):
        runs.find(snap, name)
        return filters._replace(run=name)
    with suppress(OrgosError):
        record.find(snap, name)
        return filters._replace(decision=name)
    raise OrgosError(
        f"'{name}' is not one role, signal, task, run or decision. "
        "Type more of its id, or say which with --role, --signal or --task."
    )


def describe(line: Line) -> str:
    """What an event is about and what it says, on one line."""
    subjects = [line.data[key] for key in _SUBJECT_KEYS if line.data.get(key)]
    sealed_paths = line.data.get("texts") or ()  # `kernel.sealed` has its paths as these keys
    about = subjects[:1] or sealed_paths
    details = [line.data[key] for key in _DETAIL_KEYS if line.data.get(key)]
    words = map(_as_words, [*about, *details])
    return text.one_line(" · ".join(words), limit=160)


def _as_words(value: object) -> str:
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)


def _find_actor(snap: Snapshot, name: str) -> str:
    """The actor that a name means. It may be a role that is gone, if the journal has lines of it."""
    if not snap.team.find(name) and snap.journal.count(where=Where({Event.actor: name})):
        return name
    return snap.team.person(name)


def _find_task(snap: Snapshot, name: str) -> str:
    matches = _tasks_meant(snap, name)
    if len(matches) != 1:
        raise OrgosError(unknown("task", name, matches or _task_ids(snap, prefix="")))
    return matches[0]


def _tasks_meant(snap: Snapshot, name: str) -> list[str]:
    """The task with this id, or else those whose ids start so."""
    ids = _task_ids(snap, prefix=name)
    return [name] if name in ids else ids


def _task_ids(snap: Snapshot, prefix: str) -> list[str]:
    """The journal also knows those whose files are gone."""
    filed = [task for task in folders.stems(snap.root, _TASKS, ".md") if task.startswith(prefix)]
    return sorted({*filed, *snap.journal.subjects("task", prefix)})
