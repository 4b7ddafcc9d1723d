"""Changing a name in a file as a person wrote it, and no other byte.

Nothing here knows YAML. Each possible edit is tried, and the one that reads back as intended is kept.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from orgos.core.state.roles import NAMES_DEPARTMENT, NAMES_ROLE, Header, Team
from orgos.features.team import references
from orgos.features.team.references import File, Reference
from orgos.files import documents, header
from orgos.files.errors import OrgosError

_BYTE_ORDER_MARK = "\ufeff"
_ALIASES_KEY = r"""(?i)\balias(?:es)?["']? ?[:：]"""


class KeyChange(NamedTuple):
    path: str
    line: int
    key: str
    old: str
    new: str


def rewrite(
    content: str, file: File, team: Team, new_name: Callable[[Reference], str]
) -> tuple[str, list[KeyChange]]:
    """The text in which each reference has its new name, and what that changed."""
    found = references.find(content, file, team)
    changes = [
        KeyChange(path=file.path, line=one.line, key=one.key, old=one.name, new=new_name(one))
        for one in found
        if new_name(one) != one.name
    ]
    for _ in changes:
        if outdated := next((one for one in found if new_name(one) != one.name), None):
            content = _change_one(content, file, team, outdated, new_name(outdated))
            found = references.find(content, file, team)
    return content, changes


def add_alias(content: str, path: str, alias: str) -> str:
    """A role's file with one more alias."""
    before = _read_header(content, path)
    if alias in before.aliases:
        return content
    for trial in _alias_edits(content, header.scalar(alias, listed=True)):
        with suppress(OrgosError):
            after = _read_header(trial, path)
            is_otherwise_same = after._replace(aliases=before.aliases, lines=before.lines) == before
            if is_otherwise_same and sorted(after.aliases) == sorted((alias, *before.aliases)):
                return trial
    raise OrgosError(
        f"orgos cannot add to this header. Add {alias} to 'aliases' yourself, and try again.", path
    )


def _change_one(content: str, file: File, team: Team, reference: Reference, new: str) -> str:
    found = references.find(content, file, team)
    position = found.index(reference)
    wanted = [(other.mark, other.name) for other in found]
    if any(other.key == reference.key and other.name == new for other in found):
        del wanted[position]  # the list has the new name already
        trials = _removals(content, reference.name)
    else:
        mark = NAMES_ROLE if reference.mark == NAMES_DEPARTMENT else reference.mark
        wanted[position] = (mark, new)
        trials = _replacements(content, reference, new)
    # An edit through a YAML anchor changes every key that shares it, which will do where they all want the same.
    shared = [(mark, new if name == reference.name else name) for mark, name in wanted]
    for trial in trials:
        with suppress(OrgosError):
            read_back = [(other.mark, other.name) for other in references.find(trial, file, team)]
            if read_back in (wanted, shared):
                return trial
    message = f"orgos cannot change '{reference.name}' as it is written here. Make it {new} yourself, and try again."
    raise OrgosError(message, file.path, reference.line)


def _replacements(content: str, reference: Reference, new: str) -> Iterator[str]:
    old = re.escape(reference.name)
    if reference.mark == NAMES_DEPARTMENT:
        for match in re.finditer(rf"""(?i:department)(["']? ?[:：]\s*["']?){old}""", content):
            yield _spliced(content, match, f"role{match[1]}{new}")
    else:
        for match in re.finditer(rf"(?<!\w){old}(?!\w)", content):
            yield _spliced(content, match, new)


def _removals(content: str, name: str) -> Iterator[str]:
    item = rf"""(["']?)@?(?<!\w){re.escape(name)}(?!\w)\1"""
    separator = r"(?: *[,;，、&+/] *| +and +| +)"
    whole_line = rf"(?m)^ *- +{item}[ \t]*\r?(?:\n|\Z)"
    before_comment = rf"- +{item}[ \t]+(?=#)"
    for pattern in (whole_line, before_comment, item + separator, separator + item):
        for match in re.finditer(pattern, content):
            yield _spliced(content, match, "")


def _alias_edits(content: str, alias: str) -> Iterator[str]:
    newline = "\r\n" if "\r\n" in content else "\n"
    for key in re.finditer(_ALIASES_KEY, content):
        above = content[: key.end()]
        below = content[key.end() :]
        if item := re.search(r"(?m)^ *- +", below):
            yield above + _spliced(below, item, f"{item[0]}{alias}{newline}{item[0]}")
        for opening in (r"\s*\[(?=\s*\])", r"\s*\[", r"""\s*["']?"""):
            if start := re.match(opening, below):
                is_empty = below[start.end() :].lstrip().startswith("]")
                yield above + _spliced(below, start, start[0] + (alias if is_empty else f"{alias}, "))
        yield f"{above} [{alias}]{below}"
    line = f"aliases: [{alias}]{newline}"
    parts = header.split(references.as_read(content), "")
    if parts.line == 1:  # it has no header
        body = content.removeprefix(_BYTE_ORDER_MARK)
        yield f"{content.removesuffix(body)}---{newline}{line}---{newline}{body}"
        return
    lines = re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", content)
    end = parts.line - 1 + parts.header.count("\n")
    first = lines[parts.line - 1]
    indent = first.removesuffix(first.lstrip(" "))
    yield "".join([*lines[:end], indent, line, *lines[end:]])


def _spliced(content: str, match: re.Match[str], replacement: str) -> str:
    return content[: match.start()] + replacement + content[match.end() :]


def _read_header(content: str, path: str) -> Header:
    return documents.parse(references.as_read(content), path, lambda source: source.header(Header)).need()
