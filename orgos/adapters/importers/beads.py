"""A Beads export: one issue, or one memory, a line."""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from orgos.adapters.importers.bundle import Bundle, File, Task, identifier, list_of, map_of, names_of, text_of
from orgos.files import text, times

KIND = "beads"
EXPORTS = (".beads/issues.jsonl", "issues.jsonl", ".beads/beads.jsonl", "beads.jsonl")
_LIMIT = 256 * text.MIB
_PRIORITIES = {"0": "critical", "1": "high", "2": "normal", "3": "low", "4": "low"}
_PARTS = {"": "", "open": "", "in_progress": "in_progress", "hooked": "in_progress", "closed": "done"}
_WAITS = ("blocks", "blocked-by", "waits-for", "conditional-blocks")
_SECTIONS = ("design", "acceptance_criteria", "notes", "close_reason")
_FACTS = "issue_type owner created_by created_at closed_at due_at defer_until external_ref estimated_minutes spec_id"

Issue = dict[str, Any]


def read(path: Path) -> Bundle:
    bundle = Bundle(KIND, KIND)
    bundle.opened.add(path.parent.resolve() / path.name)
    issues: dict[str, Issue] = {}
    for number, line in enumerate(_lines(text.read(path.parent, path.name, _LIMIT)), 1):
        if line.strip() and (issue := _record(bundle, f"{path.name}:{number}", line)):
            if old := issues.get(issue["id"]):
                old, issue = sorted((old, issue), key=lambda one: _instant(one.get("updated_at")))
                bundle.skip("task", old["source"], f"is an older copy of {old['id']}.")
            issues[issue["id"]] = issue
    bundle.tasks = [_task(issue, issues) for issue in issues.values()]
    return bundle


def _lines(content: str) -> list[str]:
    """`bd list --json` gives one array."""
    with suppress(ValueError, RecursionError):
        if content.lstrip().startswith("["):
            return [json.dumps(issue) for issue in json.loads(content)]
    return content.split("\n")


def _record(bundle: Bundle, source: str, line: str) -> Issue | None:
    try:
        issue = map_of(json.loads(line))
    except (ValueError, RecursionError):
        bundle.skip("task", source, "is not a line of JSON. Export it again with: bd export -o FILE")
        return None
    issue["status"] = text_of(issue.get("status")).casefold()
    if issue.get("_type") == "memory":
        name = identifier(text_of(issue.get("key"))) or text.digest(line)
        bundle.documents.append(File(source, f"memories/{name}.md", f"{text_of(issue.get('value'))}\n"))
    elif issue.get("status") == "tombstone":
        bundle.skip("task", source, f"{text_of(issue.get('id'))} was deleted in Beads.")
    elif not text_of(issue.get("title")):
        bundle.skip("task", source, "is not an issue: it has no title.")
    else:
        return issue | {"id": text_of(issue.get("id")) or f"bd-{text.digest(line)[:6]}", "source": source}
    return None


def _task(issue: Issue, issues: dict[str, Issue]) -> Task:
    links, status = _links(issue), text_of(issue.get("status"))
    waits = [name for kind, name in links if kind in _WAITS]
    inherited = [name for name in _ancestors_wait(issue, issues) if name not in (issue["id"], *waits)]
    why = _on_hold(issue, links, any(_is_open(issues.get(name)) for name in (*waits, *inherited)))
    notes = [f"is pending, because {why}"] if why else []
    notes += [f"waits for {', '.join(inherited)}, as its parent does"] if inherited else []
    priority = text_of(issue.get("priority")).lstrip("Pp").removesuffix(".0") or "2"
    if priority not in _PRIORITIES:
        notes.append(f"its priority '{priority[:20]}' is not 0 to 4, so it is normal")
    fields: dict[str, Any] = {
        "title": text.one_line(text_of(issue["title"]), 1000),
        "priority": _PRIORITIES.get(priority, "normal"),
        "labels": names_of(issue.get("labels")),
        "parent": _parent(issue),
        "links": [f"{kind} {name}" for kind, name in links if kind not in ("blocks", "parent-child")],
        "beads_status": "" if status in _PARTS else status,
    }
    return Task(
        f"{KIND}:{issue['id']}",
        issue["source"],
        _stem(issue["id"]),
        _body(issue),
        fields | {key: text_of(issue.get(key)) for key in _FACTS.split()},
        "pending" if why else _PARTS.get(status, ""),
        text_of(issue.get("assignee")),
        tuple(map(_stem, dict.fromkeys([*waits, *inherited]))),
        tuple(notes),
    )


def _on_hold(issue: Issue, links: list[tuple[str, str]], waits: bool) -> str:
    """Why nobody should be offered it, where its dependencies do not say so."""
    status = text_of(issue.get("status"))
    if _PARTS.get(status):
        return ""
    if status not in _PARTS and not (status == "blocked" and waits):
        return f"it was {status}"
    if _instant(issue.get("defer_until")) > times.now():
        return f"it was deferred until {issue['defer_until']}"
    if any(kind == "conditional-blocks" for kind, _ in links):
        return "it was to run only if another failed"
    return "it is a template" if issue.get("is_template") else ""


def _links(issue: Issue) -> list[tuple[str, str]]:
    links = (map_of(link) for link in list_of(issue.get("dependencies")))
    found = (
        (
            text_of(link.get("type") or link.get("dependency_type")) or "blocks",
            link.get("depends_on_id", link.get("id")),
        )
        for link in links
    )
    return [(kind, text_of(name)) for kind, name in found if text_of(name)]


def _parent(issue: Issue) -> str:
    return next(
        (name for kind, name in _links(issue) if kind == "parent-child"), text_of(issue.get("parent"))
    )


def _ancestors_wait(issue: Issue, issues: dict[str, Issue]) -> list[str]:
    """In Beads an open parent holds nothing up, but a blocked one blocks its children."""
    above: list[str] = []
    while _is_open(issue) and (name := _parent(issue)) in issues and name not in above:
        above.append(name)
        issue = issues[name]
    links = (link for name in above if _is_open(issues[name]) for link in _links(issues[name]))
    waits = (name for kind, name in links if kind == "blocks" and _is_open(issues.get(name)))
    return [name for name in dict.fromkeys(waits) if _parent(issues[name]) not in above]


def _is_open(issue: Issue | None) -> bool:
    return issue is not None and issue.get("status") != "closed"


def _body(issue: Issue) -> str:
    parts = [text_of(issue.get("description"))]
    for key in _SECTIONS:
        if content := text_of(issue.get(key)):
            parts.append(f"## {key.replace('_', ' ').capitalize()}\n\n{content}")
    if issue.get("metadata"):
        parts.append(f"## Metadata\n\n{json.dumps(issue['metadata'], ensure_ascii=False)}")
    if comments := [map_of(comment) for comment in list_of(issue.get("comments"))]:
        parts.append("## Comments")
    for comment in comments:
        who = ", ".join(filter(None, (text_of(comment.get(key)) for key in ("author", "created_at"))))
        parts.append(f"### {text.one_line(who) or 'Comment'}\n\n{text_of(comment.get('text'))}")
    return "\n\n".join(filter(None, parts))


def _stem(name: str) -> str:
    return re.sub(r"[^\w.-]+", "-", name).strip(".-")[:80]


def _instant(written: Any) -> float:
    with suppress(ValueError, OverflowError):
        return times.from_iso(text_of(written))
    return 0
