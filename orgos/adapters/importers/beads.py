"""A Beads export: one issue, or one memory, a line."""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from orgos.adapters.importers.bundle import Bundle, File, Header, Task, TaskState, identifier
from orgos.adapters.importers.foreign import Object, as_names, as_object, as_objects, as_text
from orgos.files import text, times

KIND = "beads"
EXPORTS = (".beads/issues.jsonl", "issues.jsonl", ".beads/beads.jsonl", "beads.jsonl")
_LARGEST_EXPORT = 256 * text.MIB
_PRIORITIES = {"0": "critical", "1": "high", "2": "normal", "3": "low", "4": "low"}
_DEFAULT_PRIORITY = "2"
_STATES: dict[str, TaskState] = {
    "": "",
    "open": "",
    "in_progress": "in_progress",
    "hooked": "in_progress",
    "closed": "done",
}
_BLOCKING_LINKS = ("blocks", "blocked-by", "waits-for", "conditional-blocks")
_BODY_SECTIONS = ("design", "acceptance_criteria", "notes", "close_reason")
_COPIED_KEYS = (
    "issue_type owner created_by created_at closed_at due_at defer_until external_ref estimated_minutes spec_id"
).split()
_TITLE_LENGTH = 1000
_ID_LENGTH = 80
_MADE_UP_ID_LENGTH = 6  # for an issue that has none


class _Link(NamedTuple):
    kind: str
    target: str


class _Issue(NamedTuple):
    id: str
    source: str
    status: str
    links: list[_Link]
    parent: str
    keys: Object  # the whole line

    @property
    def updated_at(self) -> float:
        return _instant(self.keys.get("updated_at"))


_Issues = dict[str, _Issue]


def read(path: Path) -> Bundle:
    bundle = Bundle(KIND, origin=KIND)
    bundle.opened.add(path.parent.resolve() / path.name)
    content = text.read(path.parent, path.name, _LARGEST_EXPORT)
    issues: _Issues = {}
    for number, line in enumerate(_lines(content), start=1):
        if line.strip() and (issue := _read_line(bundle, f"{path.name}:{number}", line)):
            # A merge in git can leave two lines for one issue.
            if other := issues.get(issue.id):
                older, newer = sorted((other, issue), key=lambda copy: copy.updated_at)
                bundle.skip("task", older.source, f"is an older copy of {older.id}.")
                issue = newer
            issues[issue.id] = issue
    bundle.tasks = [_as_task(issue, issues) for issue in issues.values()]
    return bundle


def _lines(content: str) -> list[str]:
    with suppress(ValueError, RecursionError):
        if content.lstrip().startswith("["):  # `bd list --json` gives one array
            return [json.dumps(issue) for issue in json.loads(content)]
    return content.split("\n")


def _read_line(bundle: Bundle, source: str, line: str) -> _Issue | None:
    """The line's issue. Any other line is added to the bundle, or accounted for."""
    try:
        keys = as_object(json.loads(line))
    except (ValueError, RecursionError):
        bundle.skip("task", source, "is not a line of JSON. Export it again with: bd export -o FILE")
        return None
    status = as_text(keys.get("status")).casefold()
    if keys.get("_type") == "memory":
        name = identifier(as_text(keys.get("key"))) or text.digest(line)
        memory = File(source=source, name=f"memories/{name}.md", text=as_text(keys.get("value")) + "\n")
        bundle.documents.append(memory)
    elif status == "tombstone":
        bundle.skip("task", source, f"{as_text(keys.get('id'))} was deleted in Beads.")
    elif not as_text(keys.get("title")):
        bundle.skip("task", source, "is not an issue: it has no title.")
    else:
        links = _links(keys)
        parents = (link.target for link in links if link.kind == "parent-child")
        return _Issue(
            id=as_text(keys.get("id")) or f"bd-{text.digest(line)[:_MADE_UP_ID_LENGTH]}",
            source=source,
            status=status,
            links=links,
            parent=next(parents, as_text(keys.get("parent"))),
            keys=keys,
        )
    return None


def _links(keys: Object) -> list[_Link]:
    links = []
    for link in as_objects(keys.get("dependencies")):
        # `bd export` and `bd list` have different names for both.
        kind = as_text(link.get("type") or link.get("dependency_type")) or "blocks"
        if target := as_text(link.get("depends_on_id", link.get("id"))):
            links.append(_Link(kind, target))
    return links


def _as_task(issue: _Issue, issues: _Issues) -> Task:
    own_blockers = [link.target for link in issue.links if link.kind in _BLOCKING_LINKS]
    inherited = [name for name in _ancestors_blockers(issue, issues) if name not in (issue.id, *own_blockers)]
    blockers = list(dict.fromkeys(own_blockers + inherited))
    why_pending = _why_pending(issue, has_open_blocker=any(_is_open(issues.get(name)) for name in blockers))
    # It may be written 1, P1 or 1.0.
    priority = as_text(issue.keys.get("priority")).lstrip("Pp").removesuffix(".0") or _DEFAULT_PRIORITY
    notes = []
    if why_pending:
        notes.append(f"is pending, because {why_pending}")
    if inherited:
        notes.append(f"waits for {', '.join(inherited)}, as its parent does")
    if priority not in _PRIORITIES:
        notes.append(f"its priority '{priority[:20]}' is not 0 to 4, so it is normal")
    return Task(
        key=f"{KIND}:{issue.id}",
        source=issue.source,
        id=_task_id(issue.id),
        body=_body(issue.keys),
        header=_header(issue, priority=_PRIORITIES.get(priority, "normal")),
        state="pending" if why_pending else _STATES.get(issue.status, ""),
        assignee=as_text(issue.keys.get("assignee")),
        depends_on=tuple(map(_task_id, blockers)),
        notes=tuple(notes),
    )


def _header(issue: _Issue, priority: str) -> Header:
    return {
        "title": text.one_line(as_text(issue.keys["title"]), _TITLE_LENGTH),
        "priority": priority,
        "labels": as_names(issue.keys.get("labels")),
        "parent": issue.parent,
        "links": [
            f"{kind} {target}" for kind, target in issue.links if kind not in ("blocks", "parent-child")
        ],
        "beads_status": "" if issue.status in _STATES else issue.status,
        **{key: as_text(issue.keys.get(key)) for key in _COPIED_KEYS},
    }


def _why_pending(issue: _Issue, *, has_open_blocker: bool) -> str:
    """Why nobody should be offered it, where its dependencies do not say so. Empty if somebody should."""
    if _STATES.get(issue.status):  # it is begun, or done
        return ""
    is_held_by_dependencies = issue.status == "blocked" and has_open_blocker
    if issue.status not in _STATES and not is_held_by_dependencies:
        return f"it was {issue.status}"
    if _instant(issue.keys.get("defer_until")) > times.now():
        return f"it was deferred until {issue.keys['defer_until']}"
    if any(link.kind == "conditional-blocks" for link in issue.links):
        return "it was to run only if another failed"
    return "it is a template" if issue.keys.get("is_template") else ""


def _ancestors_blockers(issue: _Issue, issues: _Issues) -> list[str]:
    """In Beads an open parent holds nothing up, but a blocked one blocks its children."""
    ancestors: list[str] = []
    while _is_open(issue) and issue.parent in issues and issue.parent not in ancestors:
        ancestors.append(issue.parent)
        issue = issues[issue.parent]
    links = (link for name in ancestors if _is_open(issues[name]) for link in issues[name].links)
    blockers = (link.target for link in links if link.kind == "blocks" and _is_open(issues.get(link.target)))
    # An epic that waits for its own children does not make them wait for each other.
    return [name for name in dict.fromkeys(blockers) if issues[name].parent not in ancestors]


def _is_open(issue: _Issue | None) -> bool:
    return issue is not None and issue.status != "closed"


def _body(keys: Object) -> str:
    parts = [as_text(keys.get("description"))]
    for key in _BODY_SECTIONS:
        if content := as_text(keys.get(key)):
            heading = key.replace("_", " ").capitalize()
            parts.append(f"## {heading}\n\n{content}")
    if keys.get("metadata"):
        parts.append(f"## Metadata\n\n{json.dumps(keys['metadata'], ensure_ascii=False)}")
    if comments := as_objects(keys.get("comments")):
        parts += ["## Comments", *map(_comment, comments)]
    return "\n\n".join(filter(None, parts))


def _comment(comment: Object) -> str:
    byline = ", ".join(filter(None, (as_text(comment.get("author")), as_text(comment.get("created_at")))))
    heading = text.one_line(byline) or "Comment"
    return f"### {heading}\n\n{as_text(comment.get('text'))}"


def _task_id(issue_id: str) -> str:
    """Unlike `identifier`, it keeps the dots of `bd-a3f8.1`, so that people's references still hold."""
    return re.sub(r"[^\w.-]+", "-", issue_id).strip(".-")[:_ID_LENGTH]


def _instant(written: object) -> float:
    """0 where it is no time."""
    with suppress(ValueError, OverflowError):
        return times.from_iso(as_text(written))
    return 0
