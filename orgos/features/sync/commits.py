"""Committing the company's own files, and no others, in the name of the roles and runs that changed them."""

import json
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from orgos.core.state.snapshot import JOURNAL
from orgos.core.state.transaction import HOUSEKEEPER
from orgos.features.sync.git import Git
from orgos.files import text
from orgos.files.errors import OrgosError

# The journal speaks of these, so they travel with it even if they are staged or ignored.
_LIVE = (f"{JOURNAL}/", "signals/", "company/tasks/", "company/decisions/", "company/sealed/")
_LEFTOVER = re.compile(
    r"(?i)(^|/)(\.orgos-\w+\.tmp|\.DS_Store|\.env(\.[^/]*)?|\.#[^/]*|4913|Thumbs\.db)$|(\.sw[a-p]|~|/)$"
)
_GENERATED = re.compile(r"(^|/)(__pycache__|node_modules|\.[^/]+)/")  # ignored for good reason


def commit(git: Git, machine: str, folders: Sequence[str]) -> tuple[list[str], dict[str, str]]:
    """The paths that were committed, and those that were held back with the reason for each."""
    states = _states(git, folders)
    first = bool(states) and not git.commit("HEAD")  # half a company is no first commit
    leftovers = [path for path, state in states.items() if state == "??" and _LEFTOVER.search(path)]
    reasons = (
        (path, _why_held(git, path, state, first)) for path, state in states.items() if path not in leftovers
    )
    held = {path: reason for path, reason in reasons if reason}
    others = [*held, *leftovers]
    paths = [path for path in states if path not in held and path not in leftovers]
    if not paths:
        return [], held
    if ignored := [f":(literal){path}" for path in paths if states[path] == "!!"]:
        _on(git, ignored, "add", "--intent-to-add", "--force")
    if new := [path for path in paths if states[path] == "??"]:
        _on(git, _covering(new, others), "add", "--intent-to-add", "--ignore-removal")
    about = message(machine, _new_events(git, first), text.count(len(paths), "file"))
    options = ("--quiet", "--only", "--no-verify", "--no-gpg-sign", "--allow-empty", "--message", about)
    _on(git, _covering(paths, others), "commit", *options)
    return paths, held


def left_behind(git: Git, programs: Sequence[str]) -> dict[str, str]:
    """Those of these files, which a sync does not commit, that the other machines lack as they are here."""
    states = _states(git, [f":(literal){path}" for path in programs]) if programs else {}
    return dict.fromkeys(states, "is named by a command, but not under sync_paths in company/company.yaml")


def message(machine: str, events: Sequence[dict[str, Any]], what: str) -> str:
    actors = _distinct(event.get(key) for event in events for key in ("actor", "role"))
    roles, runs = [actor for actor in actors if actor != HOUSEKEEPER], _distinct(e.get("run") for e in events)
    who = ", ".join(roles[:3]) + (f" and {len(roles) - 3} more" if roles[3:] else "")
    subject = f"{who or HOUSEKEEPER} on {machine}{f', run {runs[0]}' if len(runs) == 1 else ''}: {what}"
    trailers = [*(f"Role: {role}" for role in roles[:100]), *(f"Run: {run}" for run in runs[:100])]
    return f"{subject}\n\n" + "".join(f"Orgos-{line}\n" for line in [*trailers, f"Machine: {machine}"])


def events(lines: Iterable[str]) -> list[dict[str, Any]]:
    """The events among journal lines, in their order."""
    found: list[tuple[int, str, int, dict[str, Any]]] = []
    for line in lines:
        with suppress(ValueError, TypeError, KeyError, RecursionError):
            event = json.loads(line)
            found.append((int(event["n"]), str(event["id"]), len(found), event))
    return [row[-1] for row in sorted(found)]


def added_events(git: Git, *command: str) -> list[dict[str, Any]]:
    """The events that a diff adds to the journal."""
    patch = git.run(*command, "--patch", "--unified=0", "--text", "--no-renames", "--", JOURNAL)
    return events(line[1:] for line in patch.split("\n") if line.startswith("+{"))


def _states(git: Git, pathspecs: Sequence[str]) -> dict[str, str]:
    """git's two letters for each file that differs from the last commit, with `!!` for one that it ignores."""
    options = ("--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignored")
    rows = ((git.local(line[3:]), line[:2]) for line in git.fields("status", *options, "--", *pathspecs))
    return {
        path: state
        for path, state in rows
        if state != "!!" or not (_LEFTOVER.search(path) or _GENERATED.search(path))
    }


def _new_events(git: Git, first: bool) -> list[dict[str, Any]]:
    return added_events(git, "diff-files") if first else added_events(git, "diff-index", "HEAD")


def _distinct(values: Iterable[object]) -> list[str]:
    return list(dict.fromkeys(text.one_line(str(value), 60) for value in values if value))


def _why_held(git: Git, path: str, state: str, first: bool) -> str:
    if "U" in state or state in ("AA", "DD"):
        raise OrgosError("has a conflict that git left. Mend it; see: git status", path)
    if state == "!!" and not (path.startswith(_LIVE) and path.endswith((".md", ".jsonl"))):
        return "is ignored by git (see why with: git check-ignore -v)"
    if state[0] not in " ?" and not path.startswith(_LIVE) and not first:
        return "is staged, so it is yours to commit"
    if path.endswith((".md", ".yaml")):
        with suppress(OrgosError):
            if text.conflict_line(text.read(git.root, path)):
                return "has conflict markers in it"
    return ""


def _covering(paths: list[str], others: list[str]) -> list[str]:
    """Pathspecs for these paths and not those. git tries each on every file, so a long list becomes its folders."""
    if len(paths) <= 200:
        return [f":(literal){path}" for path in paths]
    groups: dict[str, list[str]] = {}
    for path in paths:
        groups.setdefault(path.rpartition("/")[0], []).append(path)
    crowded = [folder for folder, inside in groups.items() if folder and len(inside) > 20]
    single = [path for folder, inside in groups.items() if folder not in crowded for path in inside]
    return [f":(literal){path}" for path in (*crowded, *single)] + [f":(exclude,literal){p}" for p in others]


def _on(git: Git, pathspecs: list[str], *words: str) -> None:
    git.run(*words, "--pathspec-from-file=-", "--pathspec-file-nul", given="\0".join(pathspecs))
