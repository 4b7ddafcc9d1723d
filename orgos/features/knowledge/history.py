"""`orgos history`: the journal, by role, signal or task."""

from orgos.core.signals import inbox
from orgos.core.state.snapshot import Snapshot
from orgos.files import records, text
from orgos.files.errors import OrgosError, unknown
from orgos.files.journal import Line

_NAMING = ("signal", "task", "decision", "lesson", "run", "job", "path")
_TELLING = ("outcome", "status", "to", "title", "added", "note", "reason", "text")


def events(
    snap: Snapshot, *, role: str = "", signal: str = "", task: str = "", since: str = "", limit: int = 50
) -> list[Line]:
    """The last `limit` events that pass every filter, oldest first."""
    tests: dict[str, tuple[object, ...]] = {"1": ()}
    if role:
        tests[f"? IN ({_field('actor')}, {_field('role')})"] = (_role(snap, role),)
    if signal:
        tests[f"? IN ({_field('signal')}, {_field('cause')}, {_field('thread')})"] = (
            inbox.find(snap, signal).id,
        )
    if task:
        tests[f"? IN ({_field('task')}, {_field('cause')})"] = (_task(snap, task),)
    if since:
        when = records.convert(records.Deadline, since, "since")
        tests["at >= ?"] = (when.back(snap.zone, snap.now),)
    values = [value for some in tests.values() for value in some]
    return snap.journal.untyped_select(
        f"{' AND '.join(tests)} ORDER BY n DESC, id DESC LIMIT ?", *values, limit
    )


def subject(snap: Snapshot, name: str) -> dict[str, str]:
    """The filter for a name that may be a role's, a task's or a signal's."""
    if snap.team.find(name):
        return {"role": name}
    for kind, find in (("task", _task), ("signal", inbox.find)):
        try:
            find(snap, name)
        except OrgosError:
            continue
        return {kind: name}
    raise OrgosError(f"'{name}' is not one role, signal or task. Say which with --role, --signal or --task.")


def describe(event: Line) -> str:
    """What an event is about and what it says, on one line."""
    data = event.data
    named = [data[key] for key in _NAMING if data.get(key)][:1] or data.get("texts") or ()
    values = [*named, *(data[key] for key in _TELLING if data.get(key))]
    words = (", ".join(map(str, value)) if isinstance(value, list) else str(value) for value in values)
    return text.one_line(" · ".join(words), 160)


def _field(name: str) -> str:
    return f"json_extract(line, '$.{name}')"


def _role(snap: Snapshot, name: str) -> str:
    """A role that is gone still has its past."""
    if not snap.team.find(name) and snap.journal.untyped_count(f"{_field('actor')} = ?", name):
        return name
    return snap.team.person(name)


def _task(snap: Snapshot, name: str) -> str:
    """From the journal too, which knows the tasks whose files are gone."""
    known = {
        str(event.data.get("task")) for event in snap.journal.untyped_select(f"{_field('task')} IS NOT NULL")
    }
    known |= {file.stem for file in (snap.root / "company/tasks").glob("*.md")}
    found = [name] if name in known else [task for task in known if task.startswith(name)]
    if len(found) != 1:
        raise OrgosError(unknown("task", name, found or known))
    return found[0]
