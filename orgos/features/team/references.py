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
    mark: str  # what kind of thing the key names: one of `_MARKS`
    name: str  # as it is spelled there
    line: int


class FileToSearch(NamedTuple):
    path: str
    records: list[type]  # the records as which it is read, less those with no marked key


class _MarkedValue(NamedTuple):
    keys: tuple[str, ...]  # that lead to it
    mark: str
    node: Node


def files(snap: Snapshot) -> Iterator[FileToSearch]:
    """The files that may name a role, without those that only tell of the past."""
    by_kind: dict[FileKind, list[type]] = {}
    # Not only the features that apply: a company may have a workflow.yaml before it has a task.
    listed = [feature for feature in snap.features.listed if isinstance(feature, StateFeature)]
    for feature in listed:
        for keys in feature.file_keys():
            if _has_mark(keys.record):
                by_kind.setdefault(keys.kind, []).append(keys.record)
    applicable = snap.features.applicable(StateFeature)
    finished = {path for feature in applicable for path in feature.finished_files(snap)}
    for kind, records in by_kind.items():
        yield from (FileToSearch(path, records) for path in _paths(snap, kind) if path not in finished)


def find(content: str, file: FileToSearch, team: Team) -> list[Reference]:
    """In the order of the file. `content` is the text as stored. Raises OrgosError if that is not YAML."""
    document = _parse(text.as_read(content), file)
    found = []
    for record in file.records:
        for value in _marked_values(record, document, keys=()):
            key = ".".join(value.keys)
            for name in _names(value.node.text or "", value.mark, team):
                found.append(Reference(key=key, mark=value.mark, name=name, line=value.node.line))
    return sorted(found, key=lambda reference: reference.line)


def _paths(snap: Snapshot, kind: FileKind) -> list[str]:
    folder, star, _ = kind.pattern.partition("/*")
    if not star:
        return [kind.pattern] if (snap.root / kind.pattern).is_file() else []
    listed = folders.listing(snap.root, folder, deep="**" in kind.pattern)
    return sorted(path for path, entry in listed if path.lower().endswith(text.MARKDOWN) and entry.is_file())


def _is_record(hint: object) -> bool:
    return hasattr(hint, "_fields")  # as every NamedTuple has


def _has_mark(annotation: Any) -> bool:
    """Whether a key of the type, at any depth, is marked."""
    hint, marks = unwrap(annotation)
    inner: Iterable[object] = hint.__annotations__.values() if _is_record(hint) else get_args(hint)
    return any(mark in _MARKS for mark in marks) or any(map(_has_mark, inner))


def _parse(content: str, file: FileToSearch) -> Node:
    if not file.path.lower().endswith(text.MARKDOWN):
        return syntax.parse(content, file.path, aliases=True)
    keys = [key for record in file.records for key in spellings(record)]
    # A role's header needs its --- lines, and a task's does not.
    is_role = file.path.startswith("roles/")
    parts = header.split(content, file.path, mail_keys=() if is_role else keys, keys=keys)
    return syntax.parse(parts.header, file.path, parts.line)


def _marked_values(annotation: Any, node: Node, keys: tuple[str, ...]) -> Iterator[_MarkedValue]:
    """Each piece of text under a marked key, found by walking a record's annotations and the YAML side by side."""
    hint, marks = unwrap(annotation)
    if mark := next((mark for mark in marks if mark in _MARKS), None):
        yield from (_MarkedValue(keys=keys, mark=mark, node=item) for item in node.items or [node])
        return
    for key, value in node.pairs or ():
        if get_origin(hint) is dict:
            yield from _marked_values(get_args(hint)[1], value, (*keys, key))
        elif _is_record(hint) and (field := spellings(hint).get(header.key(key))):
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
