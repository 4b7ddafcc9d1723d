"""Finding the keys that name a role, in every file that any feature declares."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, get_args, get_origin

from orgos.core.state.feature import StateFeature
from orgos.core.state.keys import FileKind
from orgos.core.state.roles import NAMES_DEPARTMENT, NAMES_PATH, NAMES_ROLE, Team
from orgos.core.state.snapshot import Snapshot
from orgos.files import folders, header, syntax, text
from orgos.files.nodes import Node
from orgos.files.records import spellings
from orgos.files.stored import unwrap

_MARKS = (NAMES_ROLE, NAMES_DEPARTMENT, NAMES_PATH)


class Reference(NamedTuple):
    """One name in the value of a marked key."""

    key: str  # with those above it, as in `jobs.release.role`
    mark: str
    name: str  # as it is spelled there
    line: int


class File(NamedTuple):
    path: str
    records: list[type]  # those of its readers that have a marked key


def files(snap: Snapshot) -> Iterator[File]:
    """The files that may name a role, without those that only tell of the past."""
    by_kind: dict[FileKind, list[type]] = {}
    # Not only the features that apply: a company may have a workflow.yaml before it has a task.
    for feature in snap.features.listed:
        for keys in feature.file_keys() if isinstance(feature, StateFeature) else ():
            if _has_mark(keys.record):
                by_kind.setdefault(keys.kind, []).append(keys.record)
    applicable = snap.features.applicable(StateFeature)
    finished = {path for feature in applicable for path in feature.finished_files(snap)}
    for kind, records in by_kind.items():
        yield from (File(path, records) for path in _paths(snap, kind) if path not in finished)


def find(content: str, file: File, team: Team) -> list[Reference]:
    """In the order of the file. `content` is the text as stored. Raises OrgosError if that is not YAML."""
    document = _parse(as_read(content), file)
    found = []
    for record in file.records:
        for keys, mark, value in _marked_values(record, document, keys=()):
            names = _names(value.text or "", mark, team)
            found += [Reference(".".join(keys), mark, name, value.line) for name in names]
    return sorted(found, key=lambda reference: reference.line)


def as_read(content: str) -> str:
    """As the reader sees a file: with no byte-order mark, and each line ending in a line feed."""
    return re.sub(r"\r\n?", "\n", content.removeprefix("\ufeff"))


def _paths(snap: Snapshot, kind: FileKind) -> list[str]:
    folder, star, _ = kind.pattern.partition("/*")
    if not star:
        return [kind.pattern] if (snap.root / kind.pattern).is_file() else []
    listed = folders.listing(snap.root, folder, deep="**" in kind.pattern)
    return sorted(path for path, entry in listed if path.lower().endswith(text.MARKDOWN) and entry.is_file())


def _has_mark(annotation: Any) -> bool:
    hint, marks = unwrap(annotation)
    inner: Iterable[object] = hint.__annotations__.values() if hasattr(hint, "_fields") else get_args(hint)
    return any(mark in _MARKS for mark in marks) or any(map(_has_mark, inner))


def _parse(content: str, file: File) -> Node:
    if not file.path.lower().endswith(text.MARKDOWN):
        return syntax.parse(content, file.path, aliases=True)
    keys = [key for record in file.records for key in spellings(record)]
    # A role's header needs its --- lines, and a task's does not.
    is_role = file.path.startswith("roles/")
    parts = header.split(content, file.path, mail_keys=() if is_role else keys, keys=keys)
    return syntax.parse(parts.header, file.path, parts.line)


def _marked_values(
    annotation: Any, node: Node, keys: tuple[str, ...]
) -> Iterator[tuple[tuple[str, ...], str, Node]]:
    """Each piece of text under a marked key, with the keys that lead to it and the mark."""
    hint, marks = unwrap(annotation)
    if mark := next((mark for mark in marks if mark in _MARKS), None):
        yield from ((keys, mark, item) for item in node.items or [node])
        return
    for key, value in node.pairs or ():
        if get_origin(hint) is dict:
            yield from _marked_values(get_args(hint)[1], value, (*keys, key))
        elif hasattr(hint, "_fields") and (field := spellings(hint).get(header.key(key))):
            yield from _marked_values(hint.__annotations__[field], value, (*keys, key))


def _names(written: str, mark: str, team: Team) -> Iterator[str]:
    for part in re.split("[,;，、]", written):
        name = part.strip() if mark == NAMES_PATH else part.strip("@`* ")
        # Several names may have no comma between them: `@cpo @cto`, `cpo and cto`.
        words = [word.strip("@`*") for word in re.split(r"[\s&+/]+", name) if word != "and"]
        are_known = all(team.find(word) or word in team.departments for word in words)
        if mark == NAMES_ROLE and are_known and not team.find(name):
            yield from words
        elif name:
            yield name
