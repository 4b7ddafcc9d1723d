"""A note: its header, and how long it holds."""

import re
from collections.abc import Iterable
from datetime import tzinfo
from typing import Annotated, NamedTuple

from orgos.core.state.keys import FileKind
from orgos.features.knowledge import references
from orgos.files import text, times
from orgos.files.errors import OrgosError
from orgos.files.records import Also, Expiry, Source, Time

NOTE = FileKind("note", "company/{inbox,kernel,library}/**/*.md")
SIZE_LIMIT = 16 * text.MIB
TITLE_LIMIT = 200  # characters
MARKET_DAYS = 90  # how long market data holds, unless its note says
_REQUIRED_EXAMPLES = {"date": "2026-04-05", "author": "cto", "type": "fact", "tags": "[pricing]"}
_GIVES_A_REASON = r"(?i)\b(why|because|reasons?|rationale)\b|因为|原因|理由|为什么"
_CONFIDENCE = r"high|medium|low|0?\.\d+|[01](\.0*)?|(100|\d\d?)%"
_WHY = "\n\nWhy: "  # joins a header's `why` to the body, so that search finds a note by its reason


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
        date = self.header.date
        until = self.header.valid_until
        if until is None and date and is_market_data(self.header.type, self.header.tags):
            until = date._replace(seconds=date.seconds + MARKET_DAYS * times.DAY)
        if until is None or until.kind == "never":
            return None
        if date:
            return until.end(zone, date.start(zone))
        return None if until.kind == "duration" else until.end(zone)

    def has_expired(self, zone: tzinfo, now: float) -> bool:
        expires = self.expires(zone)
        return expires is not None and expires <= now


def read_note(source: Source) -> Note:
    written = source.header(Header)
    header = written._replace(
        type=normal_type(written.type), tags=split_tags(written.tags), author=written.author.lstrip("@")
    )
    missing = tuple(key for key in _REQUIRED_EXAMPLES if not getattr(header, key))
    if missing:
        message = f"is left out of search, because its header has no {', '.join(missing)}."
        source.report("warning", f"{message} {_remedy(missing, source)}", line=1)
    elif header.type == "judgment" and not header.why and not re.search(_GIVES_A_REASON, source.body):
        source.report(
            "warning", "is a judgment that gives no reason. Add a 'why:' line to its header.", line=1
        )
    return Note(
        header=header,
        title=choose_title(header.title, source.body, source.path),
        missing=missing,
        succession_line=_succession_line(header, source.text),
    )


def normal_type(written: str) -> str:
    """One spelling for `Market data`, `market_data` and `judgement`."""
    word = re.sub(r"[\s_]+", "-", written.strip().casefold())
    return {"judgement": "judgment", "market": "market-data"}.get(word, word)


def split_tags(written: Iterable[str]) -> tuple[str, ...]:
    """From lists, `a, b` and Obsidian's `#a #b`."""
    tags = (tag.strip() for entry in written for tag in re.split(r"[,，、]|(?:^|\s)#", entry))
    return tuple(dict.fromkeys(filter(None, tags)))


def is_market_data(note_type: str, tags: Iterable[str]) -> bool:
    return any(normal_type(word) == "market-data" for word in (note_type, *tags))


def choose_title(in_header: str, body: str, path: str) -> str:
    """The header's, else the opening heading, else the file's name."""
    heading = re.match(r"\s*#{1,6} +([^\n]+)", body)
    fallback = heading[1] if heading else references.stem(path)
    return text.one_line(in_header or fallback, limit=TITLE_LIMIT)


def with_reason(body: str, why: str) -> str:
    """The text that search has of a note. `claim` takes the reason off again."""
    return body + _WHY + why if why else body


def claim(body: str) -> str:
    """What a note says, without the title above it or the reason below."""
    without_reason = body.partition(_WHY)[0]
    return re.sub(r"\A#{1,6} +[^\n]*\n", "", without_reason).strip() or body


def parse_confidence(written: str) -> str:
    word = written.strip().casefold()
    if not re.fullmatch(_CONFIDENCE, word):
        raise OrgosError(f"confidence: '{written}' cannot be used. Write high, medium, low, or 0 to 1.")
    return word


def day(at: float, zone: tzinfo) -> str:
    """The date as headers, file names and the index have it."""
    return times.show(at, zone, "%Y-%m-%d")


def _remedy(missing: Iterable[str], source: Source) -> str:
    """It ends in lines that can be pasted as they are."""
    lines = "\n".join(f"{key}: {_REQUIRED_EXAMPLES[key]}" for key in missing)
    has_no_header = source.body == source.text.strip()
    if has_no_header:
        return f"Begin the file with these lines, with your own values:\n---\n{lines}\n---"
    return f"Add between its --- lines, with your own values:\n{lines}"


def _succession_line(header: Header, content: str) -> int:
    if not (header.supersedes or header.superseded_by):
        return 0
    key = re.search(r"(?im)^ *supersede", content)
    return content.count("\n", 0, key.start()) + 1 if key else 1
