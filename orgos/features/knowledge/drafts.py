"""A note that is yet to be written: taken from a file, checked, and turned into its text."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from orgos.core.state.snapshot import Snapshot
from orgos.features.knowledge import notes
from orgos.files import header, records, syntax, text, times
from orgos.files.errors import OrgosError, unknown

DEFAULT_TYPE = "fact"
TYPES = (DEFAULT_TYPE, "judgment", "market-data")
OPEN_LAYERS = ("inbox", "library")  # those that take a note without the founder's consent
_SHORTENED_TITLE = 80  # characters
# The keys of a header that a draft has fields for, and so writes itself.
_OWN_KEYS = frozenset(
    {"date", "author", "type", "tags", "valid_until", "confidence", "why", "supersedes", "distinct_from"}
)


class Draft(NamedTuple):
    title: str = ""
    body: str = ""
    type: str = DEFAULT_TYPE
    tags: tuple[str, ...] = ()
    why: str = ""
    valid_until: str = ""  # a date, a duration or `never`
    confidence: str = ""
    layer: str = "inbox"
    supersedes: tuple[str, ...] = ()
    distinct_from: tuple[str, ...] = ()
    # From a header that the text came with:
    date: times.When | None = None
    author: str = ""
    other_lines: tuple[str, ...] = ()

    def written_at(self, snap: Snapshot) -> float:
        return self.date.start(snap.zone) if self.date else snap.now

    def day(self, snap: Snapshot) -> str:
        return notes.day(self.written_at(snap), snap.zone)


class _Created(NamedTuple):
    """Obsidian's name for the date."""

    created: records.Time | None = None


def from_file(draft: Draft, content: str, name: str) -> Draft:
    """The draft with a file's text as its body. Its header fills what was not given, and loses no key."""
    source = records.Source(content, name)
    try:
        in_file = notes.read_note(source).header
        date = in_file.date or source.header(_Created).created
    except records.InvalidError:
        raise OrgosError.from_problem(source.problems[-1]) from None
    # The file's own `title:` stays, unless another title was given.
    rewritten = (_OWN_KEYS | {"title"}) if draft.title else _OWN_KEYS
    return draft._replace(
        title=draft.title or in_file.title,
        body=source.body,
        type=draft.type or in_file.type,
        tags=_union(in_file.tags, draft.tags),
        why=draft.why or in_file.why,
        valid_until=draft.valid_until or _spell(in_file.valid_until),
        confidence=draft.confidence or in_file.confidence,
        supersedes=_union(in_file.supersedes, draft.supersedes),
        distinct_from=_union(in_file.distinct_from, draft.distinct_from),
        date=date,
        author=in_file.author,
        other_lines=tuple(_other_lines(content, name, rewritten)),
    )


def validate(typed: Draft) -> Draft:
    """The draft with each field in its one spelling. All that is wrong with it is raised together."""
    title, body = _title_and_body(typed)
    draft = typed._replace(
        title=title,
        body=body,
        type=notes.normal_type(typed.type) or DEFAULT_TYPE,
        tags=notes.split_tags(typed.tags),
        why=typed.why.strip(),
        layer=typed.layer.casefold(),
    )
    if draft.layer == "kernel":
        raise OrgosError("the kernel changes only with the founder's consent. Use: orgos kb propose")
    if faults := list(_faults(draft, typed)):
        raise OrgosError(" Also, ".join(faults))
    confidence = notes.parse_confidence(draft.confidence) if draft.confidence else ""
    return draft._replace(title=text.printable(title), confidence=confidence)


def resolve_valid_until(snap: Snapshot, draft: Draft) -> str:
    """What the header is to say: a date, a time, `never`, or nothing. A duration is counted out."""
    written = draft.valid_until
    if not written and notes.is_market_data(draft.type, draft.tags):
        written = f"{notes.MARKET_DAYS}d"
    if not written:
        return ""
    until = records.convert(records.Expiry, written, "valid_until")
    if until.kind == "never":
        return "never"
    # Whole days give a plain date, which lasts to the end of its day.
    is_whole_days = until.kind == "duration" and until.seconds and until.seconds % times.DAY == 0
    if is_whole_days:
        day = times.parse_time(draft.day(snap))
        return _spell(day._replace(seconds=day.seconds + until.seconds))
    end = until.end(snap.zone, draft.written_at(snap))
    if end <= snap.now and not draft.date:  # a note with a date of its own may be a record of the past
        raise OrgosError(f"valid_until: '{written}' has passed, so the note would arrive expired.")
    if until.kind == "date":
        return _spell(until)
    return times.iso(int(end), snap.zone)


def render(snap: Snapshot, draft: Draft) -> str:
    """The file's text."""
    fields = {
        "date": _spell(draft.date) or draft.day(snap),
        "author": draft.author,
        "type": draft.type,
        "tags": draft.tags,
        "valid_until": draft.valid_until,
        "confidence": draft.confidence,
        "why": draft.why,
        "supersedes": draft.supersedes,
        "distinct_from": draft.distinct_from,
    }
    content = header.render(fields, f"# {draft.title}\n\n{draft.body}")
    other_lines = "".join(f"{line}\n" for line in draft.other_lines)
    content = content.replace("\n---\n", f"\n{other_lines}---\n", 1)  # at the header's end
    if len(content.encode(errors="replace")) > notes.SIZE_LIMIT:
        raise OrgosError("the note is over the limit of 16 MiB. Split it, or keep the bulk in a vault.")
    return content


def _title_and_body(draft: Draft) -> tuple[str, str]:
    """Without a title the first line is one. The body loses a heading that only repeats it."""
    body = draft.body.strip()
    first_line, _, rest = body.partition("\n")
    title = " ".join((draft.title or first_line.lstrip("# ")).split())
    is_heading = first_line.startswith("#") and first_line.lstrip("# ").strip() == title
    if is_heading:
        body = rest.strip()
    if len(title) <= notes.TITLE_LIMIT:
        return title, body
    # What is cut from the title must stay in the body. A plain first line is still there.
    whole_title = title if is_heading else draft.title
    return text.one_line(title, limit=_SHORTENED_TITLE), f"{whole_title}\n\n{body}".strip()


def _faults(draft: Draft, typed: Draft) -> Iterator[str]:
    """`typed` is the draft as it was given, so that a message quotes the user's own spelling."""
    if not draft.title:
        yield "the note is empty. Give a title, and --body TEXT."
    if draft.layer not in OPEN_LAYERS:
        yield unknown("layer for a new note", draft.layer, OPEN_LAYERS)
    if draft.type not in TYPES:
        yield unknown("type", typed.type, TYPES)
    if draft.type == "judgment" and not draft.why:
        yield "a judgment gives its why. Add --why TEXT."
    if not draft.tags:
        yield "a note needs a tag, to be found by. Add --tags pricing,competitors."


def _other_lines(content: str, name: str, rewritten: frozenset[str]) -> Iterator[str]:
    """Each key of the header that is not to be `rewritten`, with its value on one line."""
    fields_by_spelling = records.spellings(notes.Header)
    for key, node in syntax.parse(header.split(content, name).header, name).pairs or ():
        if fields_by_spelling.get(header.key(key)) in rewritten:
            continue
        is_flat = node.pairs is None and all(item.text is not None for item in node.items or ())
        # JSON is YAML too, and puts anything nested on one line.
        value = header.scalar(node.plain()) if is_flat else json.dumps(node.plain(), ensure_ascii=False)
        yield f"{header.scalar(key)}: {value}"


def _union(first: tuple[str, ...], second: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys((*first, *second)))


def _spell(when: times.When | None) -> str:
    """A time as text that reads back as the same."""
    if when is None:
        return ""
    if when.kind == "never":
        return "never"
    if when.kind == "duration":
        return f"{when.seconds:.0f}s"
    iso = times.iso(when.seconds)
    if when.kind == "date":
        return iso[: len("YYYY-MM-DD")]
    if when.kind == "wall":
        return iso[: len("YYYY-MM-DDTHH:MM:SS")]
    return iso
