"""A note: its header, its shelf life, and what it supersedes."""

import re
from collections.abc import Iterable, Mapping
from datetime import tzinfo
from typing import Annotated, NamedTuple

from orgos.files import text, times
from orgos.files.errors import OrgosError
from orgos.files.records import Also, Expiry, Source, Time

INBOX, KERNEL, LIBRARY = "company/inbox", "company/kernel", "company/library"
LIMIT = 16 * text.MIB
MARKET_DAYS = 90
_REQUIRED = ("date", "author", "type", "tags")
_REASON = r"(?i)\b(why|because|reasons?|rationale)\b|因为|原因|理由|为什么"


class Header(NamedTuple):
    date: Time | None = None
    author: str = ""
    type: str = ""
    tags: Annotated[tuple[str, ...], Also("tag")] = ()
    title: str = ""
    valid_until: Annotated[Expiry | None, Also("expires")] = None
    confidence: str = ""
    why: str = ""
    owner: str = ""
    reviewed: Time | None = None
    supersedes: tuple[str, ...] = ()
    superseded_by: str = ""
    distinct_from: tuple[str, ...] = ()


class Note(NamedTuple):
    header: Header
    title: str
    missing: tuple[str, ...]  # required keys; with any missing, search does not know the note
    succession_line: int = 0  # of `supersedes` or `superseded_by`, if it has either

    def expires(self, zone: tzinfo) -> float | None:
        """A bare date lasts to the end of that day, and a duration counts from the note's date."""
        date, until = self.header.date, self.header.valid_until
        if until is None and date and is_market_data(self.header.type, self.header.tags):
            until = date._replace(seconds=date.seconds + MARKET_DAYS * times.DAY)
        if until is None or until.kind == "never" or (until.kind == "duration" and not date):
            return None
        return until.end(zone, date.start(zone) if date else 0)

    def expired(self, zone: tzinfo, now: float) -> bool:
        expires = self.expires(zone)
        return expires is not None and expires <= now


def read_note(source: Source) -> Note:
    header = source.header(Header)
    header = header._replace(type=kind(header.type), tags=tags(header.tags), author=header.author.lstrip("@"))
    if missing := tuple(key for key in _REQUIRED if not getattr(header, key)):
        message = f"is left out of search, because its header has no {', '.join(missing)}."
        source.report("warning", f"{message} {_remedy(missing, source)}", 1)
    elif header.type == "judgment" and not header.why and not re.search(_REASON, source.body):
        source.report("warning", "is a judgment that gives no reason. Add a 'why:' line to its header.", 1)
    line = 0
    if header.supersedes or header.superseded_by:
        key = re.search(r"(?im)^ *supersede", source.text)
        line = source.text.count("\n", 0, key.start() if key else 0) + 1
    return Note(header, title(header.title, source.body, source.path), missing, line)


def _remedy(keys: Iterable[str], source: Source) -> str:
    """It ends in lines that can be pasted as they are."""
    values = {"date": "2026-04-05", "author": "cto", "type": "fact", "tags": "[pricing]"}
    lines = "\n".join(f"{key}: {values[key]}" for key in keys)
    if source.body == source.text.strip():
        return f"Begin the file with these lines, with your own values:\n---\n{lines}\n---"
    return f"Add between its --- lines, with your own values:\n{lines}"


def kind(written: str) -> str:
    """One spelling for `Market data`, `market_data` and `judgement`."""
    word = re.sub(r"[\s_]+", "-", written.strip().casefold())
    return {"judgement": "judgment", "market": "market-data"}.get(word, word)


def tags(written: Iterable[str]) -> tuple[str, ...]:
    """From lists, `a, b` and Obsidian's `#a #b`."""
    found = (tag.strip() for item in written for tag in re.split(r"[,，、]|(?:^|\s)#", item))
    return tuple(dict.fromkeys(filter(None, found)))


def is_market_data(type: str, tags: Iterable[str]) -> bool:
    return any(kind(word) == "market-data" for word in (type, *tags))


def title(given: str, body: str, path: str) -> str:
    """The header's, else the opening heading, else the file's name."""
    heading = re.match(r"\s*#{1,6} +([^\n]+)", body)
    return text.one_line(given or (heading[1] if heading else stem(path)), 200)


def claim(body: str) -> str:
    """What a note says, without the title above it or the reason below."""
    said = re.sub(r"\A#{1,6} +[^\n]*\n", "", body.partition("\n\nWhy: ")[0]).strip()
    return said or body


def confidence(written: str) -> str:
    word = written.strip().casefold()
    if not re.fullmatch(r"high|medium|low|0?\.\d+|[01](\.0*)?|(100|\d\d?)%", word):
        raise OrgosError(f"confidence: '{written}' cannot be used. Write high, medium, low, or 0 to 1.")
    return word


def stem(reference: str) -> str:
    """The name in a path or a [[wiki link]], without folder or extension."""
    name = reference.strip("[] ").partition("|")[0].rpartition("/")[2]
    return name.rpartition(".")[0] if name.lower().endswith(text.MARKDOWN) else name


class Names:
    """Finds the notes that a reference means: by path, else by name, so that it survives a promotion."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._paths: dict[str, list[str]] = {}
        for path in paths:
            self._paths.setdefault(stem(path).casefold(), []).append(path)

    def find(self, reference: str, source: str = "") -> list[str]:
        named = [path for path in self._paths.get(stem(reference).casefold(), ()) if path != source]
        tail = "/" + reference.strip("[] ").lstrip("./")
        ends = (tail, f"{tail}.md")
        return [path for path in named if f"/{path}".endswith(ends) or tail.endswith(f"/{path}")] or named


def successors(supersedes: Mapping[str, Iterable[str]], paths: Iterable[str]) -> dict[str, str]:
    """For each of `paths` that is superseded, the note that does so. A name that fits two hides neither."""
    if not supersedes:
        return {}
    names = Names(paths)
    matches = ((names.find(old, new), new) for new in sorted(supersedes) for old in supersedes[new])
    return {found[0]: new for found, new in matches if len(found) == 1}
