"""Changing one key of a task's header, or its body, however a person has written it, and no other byte."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from orgos.features.tasks import task_files
from orgos.features.tasks.events import HeaderKeys
from orgos.features.tasks.task_files import Header
from orgos.files import documents, header, text
from orgos.files.errors import OrgosError
from orgos.files.records import spellings

_BYTE_ORDER_MARK = "\ufeff"
_NEWLINE_SEARCHED = 4096  # characters in which to find the kind of line ending that a file has
_PAIR = (
    # All that comes before the value. The key may be in bold, in quotes or an entry of a list.
    r"""(?P<lead>\ufeff?(?P<indent> *)(?:[-*] +)?[*_"']*(?P<key>[^\W_][\w -]*?)[*_"']* ?[:：](?:\*\*|__)?[ \t]*+)"""
    r"""(?P<value>"(?:[^"\\]|\\.)*"|'[^']*'|(?!#\s).*?(?<![\s\\])|)"""
    # A comment, and the spaces or backslash with which Markdown breaks a line.
    r"""(?P<rest>(?:\s*+(?<=\s)#.*)?[\s\\]*+)"""
)
# In a title without quotes, a # is text and starts no comment.
_BARE_TITLE = r"(?P<lead>.*?[:：](?:\*\*|__)?\s*)(?P<value>.*)(?P<rest>)"


class _Extent(NamedTuple):
    """The header's lines as a slice, which is 0:0 where there is no header."""

    start: int
    end: int
    fenced: bool


class _Entry(NamedTuple):
    """The line that sets a key and the lines that continue it, as a slice."""

    start: int
    end: int
    pair: re.Match[str]  # the first line, as its `lead`, `value` and `rest`


def set_keys(content: str, path: str, seen: Header, keys: HeaderKeys) -> str:
    """The file with these keys set. One that a person has changed since it was `seen` keeps their value."""
    current = _read(content, path)
    ours = {
        key: value for key, value in keys.items() if getattr(current, key, None) == getattr(seen, key, "")
    }
    for key, value in ours.items():
        content = set_key(content, key, value)
    # The edit goes by patterns, so read it back: a header in some rarer form of YAML must not be damaged.
    if _read(content, path) != current.with_keys(ours):
        names = text.one_line(", ".join(ours))
        raise OrgosError(f"orgos cannot set {names} in this header. Write one 'key: value' a line.", path)
    return content


def set_key(content: str, key: str, value: str | tuple[str, ...]) -> str:
    """The file with one key set, or removed if the value is empty."""
    entries = list(_entries(content, key))
    if value and not entries:
        return _add_line(content, f"{key}: {header.scalar(value)}")
    lines = _split_lines(content)
    for entry in reversed(entries):  # from the bottom, so that the earlier slices stay true
        first, *continuation = lines[entry.start : entry.end]
        comments = [line for line in continuation if line.lstrip().startswith("#")]
        # A removed line leaves behind its byte-order mark, which belongs to the file.
        replacement = _with_value(first, entry.pair, value) if value else _byte_order_mark(first)
        lines[entry.start : entry.end] = [replacement, *comments]
    return "".join(lines)


def set_body(content: str, path: str, body: str) -> str:
    """The file with this body below its header."""
    body = text.as_read(body).strip()
    extent = _header_extent(content)
    lines = _split_lines(content)
    closing_fence = 1 if extent.fenced else 0
    above = "".join(lines[: extent.end + closing_fence]) or _byte_order_mark(content)
    newline = _line_ending(content)
    if extent.end and not above.endswith(("\r", "\n")):
        above += newline
    if extent.end and not extent.fenced:
        above += newline  # a header in the style of an email ends at a blank line
    # A heading above the header is read as the body's first line, and stays where it is.
    below = body.removeprefix(_body(above, path)).strip()
    changed = above + f"{text.escape_conflicts(below)}\n".replace("\n", newline)
    # Without a `title` key, the title is the body's first line, and so it may change.
    old_header = _read(content, path)._replace(title="")
    if _body(changed, path) != body or _read(changed, path)._replace(title="") != old_header:
        raise OrgosError("orgos cannot set this text and leave the header as it is. Edit the file.", path)
    return changed


def line_of(content: str, key: str) -> int | None:
    return next((entry.start + 1 for entry in _entries(content, key)), None)


def _read(content: str, path: str) -> Header:
    return documents.parse(text.as_read(content), path, task_files.read).need()


def _body(content: str, path: str) -> str:
    return header.split(text.as_read(content), path, spellings(Header)).body


def _line_ending(content: str) -> str:
    first = re.search(r"\r\n?|\n", content[:_NEWLINE_SEARCHED])
    return first[0] if first else "\n"


def _with_value(line: str, pair: re.Match[str], value: str | tuple[str, ...]) -> str:
    lead = pair["lead"]
    # YAML needs a space after the colon, and another before a comment.
    if not lead.endswith((" ", "\t", "：")):
        lead += " "
    rest = pair["rest"]
    if rest.startswith("#"):
        rest = f" {rest}"
    ending = line.removeprefix(line.rstrip("\r\n"))
    return f"{lead}{_quoted_as(pair['value'], value)}{rest}{ending}"


def _quoted_as(old: str, value: str | tuple[str, ...]) -> str:
    """The value in the quotes that the old one had, unless it needs quoting of its own."""
    new = header.scalar(value)
    quote = old[:1]
    if quote in ("'", '"') and new == value and "'" not in new:
        return f"{quote}{new}{quote}"
    return new


def _add_line(content: str, line: str) -> str:
    """The file with a line at the end of its header. A file that has no header is given one."""
    newline = _line_ending(content)
    extent = _header_extent(content)
    if not extent.end:
        mark = _byte_order_mark(content)
        return mark + newline.join(["---", line, "---", content.removeprefix(mark)])
    lines = _split_lines(content)
    above = "".join(lines[: extent.end])
    if not extent.fenced and not above.endswith(("\r", "\n")):
        above += newline
    first = lines[extent.start]
    indent = first.removesuffix(first.lstrip(" "))
    return "".join([above, indent, line, newline, *lines[extent.end :]])


def _entries(content: str, key: str) -> Iterator[_Entry]:
    """Each place at the top level of the header that sets `key`, however it is spelled."""
    lines = _split_lines(content)
    extent = _header_extent(content)
    pairs = {
        index: pair
        for index in range(extent.start, extent.end)
        if (pair := re.fullmatch(_PAIR, lines[index].rstrip("\r\n")))
    }
    # The whole header may be indented, so its top level is the least indent.
    depth = min((len(pair["indent"]) for pair in pairs.values()), default=0)
    field_by_key = spellings(Header)
    for index, pair in pairs.items():
        if len(pair["indent"]) != depth or field_by_key.get(header.key(pair["key"])) != key:
            continue
        # Only a fenced header is YAML, in which a value may go on below its key.
        below = lines[index + 1 : extent.end] if extent.fenced else []
        end = index + 1 + _continuation_length(below, depth)
        yield _Entry(start=index, end=end, pair=_as_title(pair) if key == "title" else pair)


def _as_title(pair: re.Match[str]) -> re.Match[str]:
    if pair["value"][:1] in ("", '"', "'"):
        return pair
    return re.fullmatch(_BARE_TITLE, pair[0]) or pair


def _continuation_length(below: list[str], depth: int) -> int:
    """How many of the lines below a key belong to its value. Comments and blanks count only between others."""
    length = 0
    for number, line in enumerate(below, start=1):
        # Indented further, an entry of a list, or the bracket that closes one.
        if re.match(rf" {{{depth}}}(\s+[^\s#]|- |\])", line):
            length = number
        elif line.strip() and not line.lstrip().startswith("#"):
            break
    return length


def _header_extent(content: str) -> _Extent:
    parts = header.split(text.as_read(content), "", spellings(Header))
    start = parts.line - 1
    if not parts.header:
        return _Extent(start=start, end=start, fenced=start > 0)
    # A header between fences comes with its last newline, and one in the style of an email without.
    fenced = parts.header.endswith("\n")
    length = len(parts.header.removesuffix("\n").split("\n"))
    return _Extent(start=start, end=start + length, fenced=fenced)


def _byte_order_mark(content: str) -> str:
    return _BYTE_ORDER_MARK if content.startswith(_BYTE_ORDER_MARK) else ""


def _split_lines(content: str) -> list[str]:
    """The lines with their endings. `str.splitlines` would also split at characters that end no line of a header."""
    return re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", content)
