"""A task as a person writes it, and changing one key of it."""

import re
from collections.abc import Iterator
from typing import Annotated, Any, NamedTuple

from orgos.core.signals.signal_files import Priority
from orgos.files import header, text
from orgos.files.errors import OrgosError
from orgos.files.records import Also, Source, Spelled, spellings

FOLDER = "company/tasks"
_PR = (
    r"(?i)(?:https?://[^/\s]+/)?(?:(\w[\w.-]*/[.]?\w[\w.-]*)(?:/pulls?/|#)|(?:PR ?)?#?)(\d{1,9})(?:[/?#]\S*)?"
)

_BLOCKS = ("blocks", "blocking", "unblocks")
_WAITS = (
    "requires",
    "after",
    "blocker",
    "blockers",
    "prerequisite",
    "prerequisites",
    "waitingon",
    "waitingfor",
)
_ACTED_ON = ("status", "priority", "assignee", "depends_on", "pr")
_PAIR = re.compile(r"(?:[-*] +)?[*_]*([A-Za-z][A-Za-z _-]{0,20}?)[*_]* ?[:：][*_]*(.*)")


def state_name(written: str) -> str:
    return "_".join(written.casefold().replace("-", " ").split())


def pull_request(written: str) -> tuple[str, int]:
    """The repository, or "" where only a number is given, and the number."""
    if not (found := re.fullmatch(_PR, written)):
        raise ValueError(f"'{written[:80]}' is not a pull request. Write 12, owner/repo#12 or its URL.")
    return found[1] or "", int(found[2])


def _pr(written: str) -> str:
    pull_request(written)
    return written


def _ids(value: Any) -> tuple[str, ...]:
    """Ids in a list or between commas, also as wiki links or file names."""
    if isinstance(value, list):
        return tuple(dict.fromkeys(name for item in value for name in _ids(item)))
    if not isinstance(value, str):
        raise ValueError("is not a list of tasks. Write it like [calendar-feed, login].")
    names = (
        part.strip("[]` ").rpartition("/")[2].removesuffix(".md") for part in re.split("[,;，、]", value)
    )
    return tuple(dict.fromkeys(name for name in names if name.casefold() not in ("", "none", "-")))


def _one_name(value: Any) -> str:
    names = value if isinstance(value, list) else [value]
    if len(names) > 1 or not all(isinstance(name, str) for name in names):
        raise ValueError("names more than one role. Keep one, or name their department.")
    return "".join(names).strip().lstrip("@")


class Header(NamedTuple):
    title: Annotated[str, Also("subject")] = ""
    status: Annotated[str, Spelled(state_name), Also("state")] = ""
    priority: Priority = "normal"
    assignee: Annotated[str, Spelled(_one_name, shaped=True), Also("assigned_to")] = ""
    depends_on: Annotated[
        tuple[str, ...],
        Spelled(_ids, shaped=True),
        Also("dependencies", "depends", "blocked_by", "needs", "deps", "waits_for"),
    ] = ()
    proposal: str = ""
    pr: Annotated[str, Spelled(_pr), Also("pull_request")] = ""
    release: str = ""
    report: str = ""
    checkpoint: str = ""


def read(source: Source) -> Header:
    if not source.text.strip():
        raise OrgosError("is empty. Write a title in it, or delete it.")
    found = source.header(Header, mail=True)
    _warn_of_unread(source, found)
    title = found.title or source.body.partition("\n")[0].strip("# ")
    return found._replace(title=text.one_line(title, 200))


def _warn_of_unread(source: Source, found: Header) -> None:
    """Lines that look as if they ordered the work and do not: in the header, or at the top of the body."""
    known = spellings(Header)
    above = source.text[: source.text.rfind(source.body.strip())].count("\n") + (not source.body.strip())
    for at, line in enumerate(source.text.split("\n", above + 8)[: above + 8]):
        if not (pair := _PAIR.fullmatch(line.rstrip())):
            continue
        key, value = header.key(pair[1]), pair[2].strip()
        field = "depends_on" if key in _WAITS else known.get(key, "")
        repeated = field == "depends_on" and found.depends_on and set(_ids(value)) <= set(found.depends_on)
        if (value and repeated) or value.casefold().rstrip(".") in ("none", "nothing", "-", "[]"):
            continue
        if key in _BLOCKS:
            remedy = "Put this task's id in 'depends_on' of each task that waits for it."
        elif (at < above and key in known) or field not in _ACTED_ON:
            continue
        else:
            remedy = f"If orgos is to act on it, write it as '{field}' in the header."
        if not any(problem.line == at + 1 for problem in source.problems):
            source.report("warning", f"'{pair[1]}' is ignored here. {remedy}", at + 1)


def line_of(content: str, key: str) -> int | None:
    return next((start + 1 for start, _, _ in _places(content, key)), None)


def with_key(content: str, key: str, value: str | tuple[str, ...]) -> str:
    """The file with one key set, or removed if the value is empty. No other byte changes."""
    lines, places = _lines(content), list(_places(content, key))
    newline = next(iter(re.findall(r"\r\n?|\n", content[:4096])), "\n")
    for start, end, found in reversed(places):
        ending = lines[end - 1][len(lines[end - 1].rstrip("\r\n")) :]
        comments = [line for line in lines[start + 1 : end] if line.lstrip().startswith("#")]
        gap = "" if found["lead"].endswith((" ", "\t", "：")) else " "
        rest = f" {found['rest']}" if found["rest"].startswith("#") else found["rest"]
        line = f"{found['lead']}{gap}{_written(value, found['value'])}{rest}{ending}"
        lines[start:end] = [line if value else _mark(line), *comments]
    if places or not value:
        return "".join(lines)
    line, (first, end, fenced) = f"{key}: {header.scalar(value)}{newline}", _extent(content)
    if not end:
        mark = _mark(content)
        return f"{mark}---{newline}{line}---{newline}{content.removeprefix(mark)}"
    indent = re.match(" *", lines[first])
    before = "" if fenced or lines[end - 1].endswith(("\r", "\n")) else newline
    return "".join([*lines[:end], before, indent[0] if indent else "", line, *lines[end:]])


def _written(value: str | tuple[str, ...], old: str) -> str:
    """In the quotes that the old value had."""
    new, quote = header.scalar(value), old[:1]
    return f"{quote}{new}{quote}" if quote in ("'", '"') and new == value and "'" not in new else new


def _mark(content: str) -> str:
    """The byte-order mark that it opens with, or ""."""
    return "\ufeff" if content.startswith("\ufeff") else ""


def _lines(content: str) -> list[str]:
    return re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", content)


def _extent(content: str) -> tuple[int, int, bool]:
    """The header's lines as a slice, (0, 0) where there is none, and whether a fence closes it."""
    plain = re.sub(r"\r\n?", "\n", content.removeprefix("\ufeff"))
    parts = header.split(plain, "", spellings(Header))
    first, fenced = parts.line - 1, parts.header.endswith("\n") or (not parts.header and parts.line > 1)
    return first, first + parts.header.count("\n") + bool(parts.header and not fenced), fenced


def _places(content: str, key: str) -> Iterator[tuple[int, int, re.Match[str]]]:
    """Each top-level line that sets `key`, however it is spelled, as a slice with the lines that continue it."""
    pair = (
        r"""(?P<lead>\ufeff?(?P<indent> *)(?:[-*] +)?[*_"']*(?P<key>[^\W_][\w -]*?)[*_"']* ?[:：](?:\*\*|__)?[ \t]*+)"""
        r"""(?P<value>"(?:[^"\\]|\\.)*"|'[^']*'|(?!#\s).*?(?<![\s\\])|)(?P<rest>(?:\s*+(?<=\s)#.*)?[\s\\]*+)"""
    )
    lines, known, (first, last, fenced) = _lines(content), spellings(Header), _extent(content)
    pairs = {
        at: found for at in range(first, last) if (found := re.fullmatch(pair, lines[at].rstrip("\r\n")))
    }
    depth = min((len(found["indent"]) for found in pairs.values()), default=0)
    for at, found in pairs.items():
        if len(found["indent"]) == depth and known.get(header.key(found["key"])) == key:
            end = at + 1
            for below in range(at + 1, last if fenced else at):
                if re.match(rf" {{{depth}}}(\s+[^\s#]|- |\])", lines[below]):
                    end = below + 1
                elif lines[below].strip() and not lines[below].lstrip().startswith("#"):
                    break
            if key == "title" and found["value"][:1] not in "\"'":  # where # is text, not a comment
                found = (
                    re.fullmatch(r"(?P<lead>.*?[:：](?:\*\*|__)?\s*)(?P<value>.*)(?P<rest>)", found[0])
                    or found
                )
            yield at, end, found
