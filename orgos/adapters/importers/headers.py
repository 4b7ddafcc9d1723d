"""Other programs' headers. Their files cannot be sent back to be mended, so each key is read by itself."""

import re
from contextlib import suppress
from typing import Any

from orgos.files import header, syntax
from orgos.files.errors import OrgosError

_KNOWN = (
    "name description tools allowedtools disallowedtools model permissionmode mcpservers hooks skills"
    " title reportsto color"
)
_DIALOGUE = "user assistant human context example examples commentary note agent claude"
_KEY = r"""["']?([A-Za-z][\w-]*)["']? ?:(?!//)"""
_LEAD = r"\s*+(?P<lead>(?:(?:<!--(?:(?!-->)[\s\S])*+-->|#[^\n]*)\s*+)*+)(?P<code>```\w*\s*+)?"
_FENCE = r"(?m)^(?:-{3,}|\.\.\.)[ \t]*$"


class Page:
    """`page["reportsTo"]` is a key's value as text, lists and dicts, or None; `every` gives each of a repeated key."""

    def __init__(self, content: str) -> None:
        written, body = _split(content)
        entries, prose = _entries(written)
        self.body = "\n\n".join(filter(None, (prose, body)))
        self.pairs = [(name, _value(name, lines)) for name, lines in entries]

    def every(self, *names: str) -> list[Any]:
        wanted = set(map(header.key, names))
        return [value for name, value in self.pairs if header.key(name) in wanted]

    def __getitem__(self, name: str) -> Any:
        return next(iter(self.every(name)), None)


def _split(content: str) -> tuple[str, str]:
    lead = re.match(_LEAD, content)
    assert lead
    rest = content[lead.end() :]
    opening = re.match(
        rf"-{{3,}}[ \t]*\n(?=(?:\s|#[^\n]*\n)*+(?:{_KEY}|---))|(?=(?:name|description):)", rest
    )
    if not opening:
        return "", content.strip()
    rest = rest[opening.end() :]
    closing = _closing(rest, fenced=bool(opening[0]))
    if closing is None:
        return rest, ""
    body = (
        re.sub(r"\A\s*```\n", "", rest[closing.end() :], count=1) if lead["code"] else rest[closing.end() :]
    )
    return rest[: closing.start()], f"{lead['lead']}{body.strip()}".strip()


def _closing(rest: str, *, fenced: bool) -> re.Match[str] | None:
    rules = re.finditer(_FENCE, rest)
    first, second = next(rules, None), next(rules, None)
    if first and second:
        # A rule inside a description must not push the limits on tools out into the body.
        between = rest[first.end() : second.start()]
        if re.search(r"(?m)^(disallowedT|t)ools:", between) and not re.search(r"(?m)^(```|#|name:)", between):
            return second
    gap = re.search(rf"\n[ \t]*\n(?![ \t\n]|{_KEY}|</?\w+>|---)|\n(?=```)", rest)
    unclosed = gap and first and not re.search(rf"(?m)^{_KEY}|</example>", rest[gap.end() : first.start()])
    # Where a header is never closed, the first rule is one of the body's, below a heading.
    if gap and first and unclosed and re.search(r"(?m)^#+ ", rest[gap.end() : first.start()]):
        return gap
    return first if first and (fenced or not gap or first.start() <= gap.end()) else gap


def _entries(written: str) -> tuple[list[tuple[str, list[str]]], str]:
    """The keys, and the prose that stands among them, as it does where a header was never closed."""
    entries: list[tuple[str, list[str]]] = []
    prose: list[str] = []
    seen: set[str] = set()
    for name, lines, raw in _blocks(written):
        key = header.key(name)
        spaced = bool(entries) and len(entries[-1][1]) > 1 and not entries[-1][1][-1].strip()
        known = key in _KNOWN.split()
        sentence = (prose or (spaced and name[:1].isupper())) and not (known and name[0].islower())
        end = len(lines) if key == "description" else _value_end(lines)
        if sentence or (key in seen and key in ("name", "title", "description", "model", "color")):
            prose += raw
        elif any(line.strip() for line in raw[end:]):
            prose += raw[end:]
        # What may be more of a ban stays in it too, so that no tool is let in by a guess.
        runs_on = key == "disallowedtools" and end < len(lines) and (lines[end - 1].strip() or not lines[0])
        seen.add(key)
        entries.append((name, lines if runs_on else lines[:end]))
    return entries, "\n".join(prose).strip()


def _value_end(lines: list[str]) -> int:
    """How many of the lines from a key on are its value."""
    last = lines[0]
    nested = last[:1] in ("", "|", ">", "[", "{", "#", "&")
    for number, line in enumerate(lines[1:], 1):
        spaced = not lines[number - 1].strip()
        if not line.strip() or (line.startswith("#") and not (spaced and _is_heading(lines[number + 1 :]))):
            continue
        listed = line[0] == "-" and not lines[0].partition("#")[0]
        inside = listed or (line[0] in " \t]}" and (nested or not spaced))
        unfinished = last.rstrip()[-1:] in (",", "[", "{") or not (last or spaced)
        if not (inside or unfinished):
            return number
        last = line
    return len(lines)


def _is_heading(below: list[str]) -> bool:
    """A comment stands right above its key, and so is the last of the lines before it."""
    return bool(below) and not all(line.startswith("#") for line in below)


def _blocks(written: str) -> list[tuple[str, list[str], list[str]]]:
    """Each key, with the lines up to the next one: without the key, and as written."""
    entries: list[tuple[str, list[str], list[str]]] = []
    indent = len(written.lstrip("\n")) - len(written.lstrip("\n").lstrip(" "))
    examples = 0  # that are open
    for line in (line.removeprefix(" " * indent) for line in written.split("\n")):
        found = re.match(_KEY, line)
        running_on = entries and entries[-1][0].casefold() == "description"
        if found and running_on and header.key(found[1]) not in _KNOWN.split():
            prose = examples > 0 or found[1][0].isupper() or found[1] in _DIALOGUE.split()
            found = None if prose else found
        if not found and re.match(r"\s+(disallowedT|t)ools:", line) and _is_one_line(entries):
            found = re.match(rf"\s+{_KEY}", line)  # indented by mistake
        if found:
            entries.append((found[1], [line[found.end() :].strip()], [line]))
        elif entries:
            entries[-1][1].append(line)
            entries[-1][2].append(line)
        examples += line.count("<example>") - line.count("</example>")
    return entries


def _is_one_line(entries: list[tuple[str, list[str], list[str]]]) -> bool:
    return bool(entries) and len(entries[-1][1]) == 1 and entries[-1][1][0][:1] not in ("", "|", ">")


def _value(name: str, lines: list[str]) -> Any:
    whole = "\n".join(lines).rstrip()
    if name.casefold() != "description" or whole.strip()[:1] in ("'", '"', "|", ">"):
        with suppress(OrgosError):
            key = "title" if name.casefold() in ("title", "name") else "value"
            parsed = syntax.parse(f"{key}: {whole.expandtabs(2)}\n", "").plain()
            if list(parsed) == [key]:
                return parsed[key]
    return "\n".join(line.strip() for line in re.sub(r"\A[|>][-+]?\n", "", whole).strip().split("\n"))
