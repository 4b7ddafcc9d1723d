"""Other programs' Markdown headers.

These files cannot be sent back to be mended, and many are not YAML. So each key is read by itself, and where a
line could be either a limit on tools or prose, no guess may give the role more tools.
"""

import re
from contextlib import suppress
from typing import NamedTuple

from orgos.adapters.importers.foreign import as_object
from orgos.files import header, syntax
from orgos.files.errors import OrgosError

_KNOWN_KEYS = (
    "name description tools allowedtools disallowedtools model permissionmode mcpservers hooks skills"
    " title reportsto color"
).split()
_SINGLE_KEYS = ("name", "title", "description", "model", "color")  # a second one of these is prose
# Descriptions quote conversations, whose lines look like keys.
_SPEAKERS = "user assistant human context example examples commentary note agent claude".split()

_KEY = r"""["']?([A-Za-z][\w-]*)["']? ?:(?!//)"""
_TOOLS_KEY = r"(disallowedT|t)ools:"
# What may stand above a header: comments and headings, and then the opening of a block of code.
_PREAMBLE = r"\s*+(?P<lead>(?:(?:<!--(?:(?!-->)[\s\S])*+-->|#[^\n]*)\s*+)*+)(?P<code>```\w*\s*+)?"
# A line of dashes with a key below it, or a header that has no dashes above it.
_OPENING = rf"-{{3,}}[ \t]*\n(?=(?:\s|#[^\n]*\n)*+(?:{_KEY}|---))|(?=(?:name|description):)"
_DASHES = r"(?m)^(?:-{3,}|\.\.\.)[ \t]*$"
# A blank line before something that cannot belong to a header, or a block of code.
_GAP = rf"\n[ \t]*\n(?![ \t\n]|{_KEY}|</?\w+>|---)|\n(?=```)"
_TAB_WIDTH = 2


class _Entry(NamedTuple):
    """A key, with the lines up to the next one."""

    name: str
    lines: list[str]  # the first is without the key
    as_written: list[str]


class Page:
    """A Markdown file of another program's. `page["reportsTo"]` is a key's value as text, lists and dicts, or None."""

    def __init__(self, content: str) -> None:
        header_text, body = _split(content)
        entries, prose = _separate_prose(_entries(header_text))
        self.body = "\n\n".join(filter(None, (prose, body)))
        self._values = [(entry.name, _parse_value(entry)) for entry in entries]

    @property
    def names(self) -> list[str]:
        """Its keys, as they are written."""
        return [name for name, _ in self._values]

    def every(self, *names: str) -> list[object]:
        """The value of each of these keys, however often it is repeated."""
        wanted = set(map(header.key, names))
        return [value for name, value in self._values if header.key(name) in wanted]

    def __getitem__(self, name: str) -> object:
        return next(iter(self.every(name)), None)


def _split(content: str) -> tuple[str, str]:
    """The header and the body. What stood above the header goes to the body."""
    preamble = re.match(_PREAMBLE, content)
    assert preamble
    rest = content[preamble.end() :]
    opening = re.match(_OPENING, rest)
    if not opening:
        return "", content.strip()
    rest = rest[opening.end() :]
    closing = _find_closing(rest, opened_by_dashes=bool(opening[0]))
    if closing is None:
        return rest, ""
    body = rest[closing.end() :]
    if preamble["code"]:
        body = re.sub(r"\A\s*```\n", "", body, count=1)
    return rest[: closing.start()], (preamble["lead"] + body.strip()).strip()


def _find_closing(rest: str, *, opened_by_dashes: bool) -> re.Match[str] | None:
    """The line of dashes, or the gap, that ends the header."""
    dash_lines = re.finditer(_DASHES, rest)
    dashes = next(dash_lines, None)
    next_dashes = next(dash_lines, None)
    # Dashes inside a description must not push the limits on tools out into the body.
    if dashes and next_dashes and _is_more_header(rest[dashes.end() : next_dashes.start()]):
        return next_dashes
    gap = re.search(_GAP, rest)
    if not (dashes and gap):
        return dashes or gap
    # Where a header is never closed, the first dashes are the body's, below a heading.
    if _is_start_of_body(rest[gap.end() : dashes.start()]):
        return gap
    return dashes if opened_by_dashes or dashes.start() <= gap.end() else gap


def _is_more_header(passage: str) -> bool:
    limits_tools = re.search(rf"(?m)^{_TOOLS_KEY}", passage)
    is_example = re.search(r"(?m)^(```|#|name:)", passage)
    return bool(limits_tools and not is_example)


def _is_start_of_body(passage: str) -> bool:
    has_heading = re.search(r"(?m)^#+ ", passage)
    has_header_lines = re.search(rf"(?m)^{_KEY}|</example>", passage)
    return bool(has_heading and not has_header_lines)


def _entries(header_text: str) -> list[_Entry]:
    first_line = header_text.lstrip("\n")
    indent = first_line.removesuffix(first_line.lstrip(" "))
    entries: list[_Entry] = []
    open_examples = 0
    for indented_line in header_text.split("\n"):
        line = indented_line.removeprefix(indent)
        current = entries[-1] if entries else None
        if key := _match_key(line, current, in_example=open_examples > 0):
            entries.append(_Entry(name=key[1], lines=[line[key.end() :].strip()], as_written=[line]))
        elif current:
            current.lines.append(line)
            current.as_written.append(line)
        open_examples += line.count("<example>") - line.count("</example>")
    return entries


def _match_key(line: str, current: _Entry | None, *, in_example: bool) -> re.Match[str] | None:
    """The key that this line starts, unless it goes on with the current one."""
    key = re.match(_KEY, line)
    if not current:
        return key
    if not key:
        is_indented_by_mistake = re.match(rf"\s+{_TOOLS_KEY}", line) and _is_one_line(current)
        return re.match(rf"\s+{_KEY}", line) if is_indented_by_mistake else None
    name = key[1]
    may_be_description = current.name.casefold() == "description" and header.key(name) not in _KNOWN_KEYS
    if may_be_description and (in_example or name[0].isupper() or name in _SPEAKERS):
        return None
    return key


def _is_one_line(entry: _Entry) -> bool:
    return len(entry.lines) == 1 and entry.lines[0][:1] not in ("", "|", ">")


def _separate_prose(entries: list[_Entry]) -> tuple[list[_Entry], str]:
    """Each entry cut to its value, and the prose that stands among them where a header was never closed."""
    values: list[_Entry] = []
    prose: list[str] = []
    seen: set[str] = set()
    for entry in entries:
        key = header.key(entry.name)
        end = len(entry.lines) if key == "description" else _count_value_lines(entry.lines)
        is_sentence = _is_sentence(entry, previous=values[-1] if values else None, after_prose=bool(prose))
        if is_sentence or (key in seen and key in _SINGLE_KEYS):
            prose += entry.as_written
        elif any(line.strip() for line in entry.as_written[end:]):
            prose += entry.as_written[end:]
        seen.add(key)
        # Lines that may be more of `disallowedTools` stay in its value too, so that no tool is let in by a guess.
        ban_runs_on = key == "disallowedtools" and (entry.lines[end - 1].strip() or not entry.lines[0])
        values.append(entry if ban_runs_on else entry._replace(lines=entry.lines[:end]))
    return values, "\n".join(prose).strip()


def _is_sentence(entry: _Entry, previous: _Entry | None, *, after_prose: bool) -> bool:
    """Whether it only looks like a key, as "Remember: ..." does."""
    if header.key(entry.name) in _KNOWN_KEYS and entry.name[0].islower():
        return False
    after_blank_line = previous is not None and len(previous.lines) > 1 and not previous.lines[-1].strip()
    return after_prose or (after_blank_line and entry.name[0].isupper())


def _count_value_lines(lines: list[str]) -> int:
    """How many of the lines from a key on are its value."""
    first = lines[0]
    opens_block = first[:1] in ("", "|", ">", "[", "{", "#", "&")
    may_be_list = not first.partition("#")[0]
    previous = first
    for number, line in enumerate(lines[1:], start=1):
        after_blank_line = not lines[number - 1].strip()
        if not line.strip():
            continue
        if line.startswith("#") and not (after_blank_line and _is_heading(lines_below=lines[number + 1 :])):
            continue
        is_list_entry = line[0] == "-" and may_be_list
        is_continuation = line[0] in " \t]}" and (opens_block or not after_blank_line)
        follows_opening = previous.rstrip().endswith((",", "[", "{"))
        follows_bare_key = not previous and not after_blank_line
        if not (is_list_entry or is_continuation or follows_opening or follows_bare_key):
            return number
        previous = line
    return len(lines)


def _is_heading(lines_below: list[str]) -> bool:
    """A comment stands right above its key, so only more comments come between them."""
    return not all(line.startswith("#") for line in lines_below)


def _parse_value(entry: _Entry) -> object:
    """As YAML where it is that, and otherwise as text."""
    written = "\n".join(entry.lines).rstrip()
    name = entry.name.casefold()
    # A bare description is prose, whose colons and hashes YAML would misread.
    if name != "description" or written.strip().startswith(("'", '"', "|", ">")):
        # The parser is more lenient with a title, and a name is one.
        key = "title" if name in ("title", "name") else "value"
        with suppress(OrgosError):
            parsed = as_object(syntax.parse(f"{key}: {written.expandtabs(_TAB_WIDTH)}\n", "").plain())
            if list(parsed) == [key]:
                return parsed[key]
    plain = re.sub(r"\A[|>][-+]?\n", "", written).strip()
    return "\n".join(line.strip() for line in plain.split("\n"))
