"""Changing a name in a file as a person wrote it, and no other byte.

Nothing here knows YAML. Each possible edit is tried, and the one that reads back as intended is kept.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from orgos.core.state.roles import NAMES_DEPARTMENT, NAMES_ROLE, Header, Team
from orgos.features.team import references
from orgos.features.team.references import FileToSearch, Reference
from orgos.files import documents, header, text
from orgos.files.errors import OrgosError

_BYTE_ORDER_MARK = "\ufeff"
_ALIASES_KEY = r"""(?i)\balias(?:es)?["']? ?[:：]"""
# What stands before the first name: in `[]`, in `[a, b]`, and in `a, b` with or without quotes.
_LIST_OPENINGS = (r"\s*\[(?=\s*\])", r"\s*\[", r"""\s*["']?""")
_LINE_WITH_ITS_END = r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+"  # splitlines() would break at other characters too


class KeyChange(NamedTuple):
    path: str
    line: int
    key: str
    old: str
    new: str


def rewrite(
    content: str, file: FileToSearch, team: Team, new_name: Callable[[Reference], str]
) -> tuple[str, list[KeyChange]]:
    """The text in which each reference has its new name, and what that changed."""
    found = references.find(content, file, team)
    changes = [
        KeyChange(path=file.path, line=one.line, key=one.key, old=one.name, new=new_name(one))
        for one in found
        if new_name(one) != one.name
    ]
    # One at a time, and found afresh, since an edit may move other references, or change them through an anchor.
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


def _change_one(content: str, file: FileToSearch, team: Team, reference: Reference, new: str) -> str:
    """`wanted` is the mark and name of each reference, as the edited text must read back."""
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
    if reference.mark == NAMES_DEPARTMENT:  # `department: old` becomes `role: new`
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
        up_to_key = content[: key.end()]
        for edited in _list_edits(content[key.end() :], alias, newline):
            yield up_to_key + edited
    yield _with_aliases_key(content, alias, newline)


def _list_edits(after_key: str, alias: str, newline: str) -> Iterator[str]:
    """The text after `aliases:` with the alias in front, for each way in which the list may be written."""
    if dash := re.search(r"(?m)^ *- +", after_key):
        yield _spliced(after_key, dash, f"{dash[0]}{alias}{newline}{dash[0]}")
    for opening in _LIST_OPENINGS:
        if start := re.match(opening, after_key):
            is_empty = after_key[start.end() :].lstrip().startswith("]")
            entry = alias if is_empty else f"{alias}, "
            yield _spliced(after_key, start, start[0] + entry)
    yield f" [{alias}]{after_key}"  # for a key with no value


def _with_aliases_key(content: str, alias: str, newline: str) -> str:
    """With the key as the last line of the header, which is made if there is none."""
    line = f"aliases: [{alias}]{newline}"
    parts = header.split(text.as_read(content), "")
    if parts.line == 1:  # a header would begin below its ---
        body = content.removeprefix(_BYTE_ORDER_MARK)
        mark = content.removesuffix(body)
        return f"{mark}---{newline}{line}---{newline}{body}"
    lines = re.findall(_LINE_WITH_ITS_END, content)
    start = parts.line - 1
    end = start + parts.header.count("\n")
    indent = lines[start].removesuffix(lines[start].lstrip(" "))
    return "".join([*lines[:end], indent, line, *lines[end:]])


def _spliced(content: str, match: re.Match[str], replacement: str) -> str:
    return content[: match.start()] + replacement + content[match.end() :]


def _read_header(content: str, path: str) -> Header:
    return documents.parse(text.as_read(content), path, lambda source: source.header(Header)).need()
