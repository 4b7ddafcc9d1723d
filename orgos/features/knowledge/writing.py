"""Adding a note, after the check before writing, and promoting one to the library."""

import json
import os
import re
import shlex
import sqlite3
from typing import NamedTuple

from orgos.core.company import Company
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.features.knowledge import find, notes
from orgos.features.knowledge.catalog import NOTES, Catalog
from orgos.features.knowledge.notes import INBOX, LIBRARY, Names
from orgos.features.knowledge.search import index, likeness
from orgos.features.knowledge.search.candidates import Filter
from orgos.features.knowledge.search.query import parse_query
from orgos.features.knowledge.search.rank import Hit, rank
from orgos.features.knowledge.shelf import Shelf
from orgos.files import documents, header, records, syntax, text, times
from orgos.files.errors import OrgosError, unknown

TYPES = ("fact", "judgment", "market-data")


class Draft(NamedTuple):
    title: str = ""
    body: str = ""
    type: str = "fact"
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


class _Created(NamedTuple):
    """Obsidian's name for the date."""

    created: records.Time | None = None


class Added(NamedTuple):
    path: str
    title: str
    valid_until: str | None
    nearest: list[Hit]
    expired: bool


def add(company: Company, identity: str | None, draft: Draft) -> Added:
    """Write a new note. Call it outside the company's lock."""
    if not (draft.date or draft.other_lines) and re.match(r"\s*---\s*\n[\w-]+:", draft.body):
        # A whole file, pasted. `fact` may be only the default, which must not outweigh its header.
        draft = from_file(draft._replace(type="" if draft.type == "fact" else draft.type), draft.body, "body")
    draft = _checked(draft)
    with company.read() as snap:
        files = Catalog(snap)
    find.with_index(files, lambda db: None)  # a first index is slow, so it is not made under the lock
    with company.act(identity) as tx:
        draft = draft._replace(supersedes=tuple(_superseded(tx, name) for name in draft.supersedes))
        content, until = _render(tx, draft)
        expired = documents.parse(content, "", notes.read_note).need().expired(tx.zone, tx.now)
        nearest = find.with_index(Catalog(tx), lambda db: _nearest(db, draft, tx.now))
        name = f"{_day(tx, draft)}-{text.slug(draft.title, 48) or 'note'}"
        # The random part keeps two machines from choosing one name.
        while not tx.create(path := f"company/{draft.layer}/{name}-{os.urandom(2).hex()}.md", content):
            pass
        tx.untyped_record("note.added", path=path, title=draft.title, supersedes=draft.supersedes or None)
    return Added(path, draft.title, until or None, nearest, expired)


def promote(tx: Transaction, name: str) -> str:
    """Move a note from the inbox to the library, unchanged, and return its new path."""
    shelf = tx.memo(Shelf)
    path = shelf.find(name)
    if not path.startswith(f"{INBOX}/"):
        raise OrgosError("is in the library already.", path)
    note = shelf.files[path].need()
    if note.missing:
        raise OrgosError(f"its header has no {', '.join(note.missing)}. Add that, then promote it.", path)
    if stale := shelf.stale(path, note):
        raise OrgosError(f"is {stale}. The library takes only what still holds.", path)
    target = LIBRARY + path.removeprefix(INBOX)
    if not tx.move(path, target):
        raise OrgosError(f"{target} exists, and notes are never overwritten. Rename this one first.", path)
    tx.untyped_record("note.promoted", path=target, source=path, title=note.title)
    return target


def _render(tx: Transaction, draft: Draft) -> tuple[str, str]:
    """The file's text, and its `valid_until`."""
    until = _valid_until(tx, draft)
    fields = {"date": _spell(draft.date) or _day(tx, draft), "author": draft.author or tx.actor}
    chosen = ("type", "tags", "valid_until", "confidence", "why", "supersedes", "distinct_from")
    fields |= {key: getattr(draft._replace(valid_until=until), key) for key in chosen}
    content = header.render(fields, f"# {draft.title}\n\n{draft.body}")
    content = content.replace("\n---\n", "\n".join(("", *draft.other_lines, "---\n")), 1)
    if len(content.encode(errors="replace")) > notes.LIMIT:
        raise OrgosError("the note is over the limit of 16 MiB. Split it, or keep the bulk in a vault.")
    return content, until


def from_file(draft: Draft, content: str, name: str) -> Draft:
    """The draft with a file's text as its body. Its header fills what was not given, and loses no key."""
    source = records.Source(content, name)
    try:
        head = notes.read_note(source).header
        date = head.date or source.header(_Created).created
    except records.Invalid:
        raise OrgosError.from_problem(source.problems[-1]) from None
    filled = {
        key: getattr(draft, key) or getattr(head, key) for key in ("title", "type", "why", "confidence")
    }
    for key in ("tags", "supersedes", "distinct_from"):
        filled[key] = tuple(dict.fromkeys((*getattr(head, key), *getattr(draft, key))))
    filled |= {
        "date": date,
        "author": head.author,
        "valid_until": draft.valid_until or _spell(head.valid_until),
    }
    rewritten = filled.keys() - (() if draft.title else ("title",))
    return draft._replace(body=source.body, other_lines=_other_lines(content, name, rewritten), **filled)


def _other_lines(content: str, name: str, rewritten: set[str]) -> tuple[str, ...]:
    """Each key of the header but those, with its value on one line."""
    known, lines = records.spellings(notes.Header), []
    for key, node in syntax.parse(header.split(content, name).header, name).pairs or ():
        if known.get(header.key(key)) not in rewritten:
            flat = node.pairs is None and all(item.text is not None for item in node.items or ())
            value = header.scalar(node.plain()) if flat else json.dumps(node.plain(), ensure_ascii=False)
            lines.append(f"{header.scalar(key)}: {value}")
    return tuple(lines)


def _day(snap: Snapshot, draft: Draft) -> str:
    return times.show(draft.date.start(snap.zone) if draft.date else snap.now, snap.zone, "%Y-%m-%d")


def _spell(when: times.When | None) -> str:
    if when is None or when.kind == "never":
        return "never" if when else ""
    if when.kind == "duration":
        return f"{when.seconds:.0f}s"
    return times.iso(when.seconds)[: {"date": 10, "wall": 19}.get(when.kind)]


def _checked(draft: Draft) -> Draft:
    kind, layer, body = notes.kind(draft.type) or "fact", draft.layer.casefold(), draft.body.strip()
    first, _, rest = body.partition("\n")
    title = " ".join((draft.title or first.lstrip("# ")).split())
    is_heading = first.startswith("#") and first.lstrip("# ").strip() == title
    if is_heading:
        body = rest.strip()
    if len(title) > 200:
        title, body = text.one_line(title, 80), f"{title if is_heading else draft.title}\n\n{body}".strip()
    if layer == "kernel":
        raise OrgosError("the kernel changes only with the founder's consent. Use: orgos kb propose")
    faults = [
        not title and "the note is empty. Give a title, and --body TEXT.",
        layer not in ("inbox", "library") and unknown("layer for a new note", layer, ("inbox", "library")),
        kind not in TYPES and unknown("type", draft.type, TYPES),
        kind == "judgment" and not draft.why.strip() and "a judgment gives its why. Add --why TEXT.",
        not notes.tags(draft.tags) and "a note needs a tag, to be found by. Add --tags pricing,competitors.",
    ]
    if any(faults):
        raise OrgosError(" Also, ".join(fault for fault in faults if fault))
    confidence = draft.confidence and notes.confidence(draft.confidence)
    checked = draft._replace(title=text.printable(title), body=body, type=kind, layer=layer)
    return checked._replace(tags=notes.tags(draft.tags), why=draft.why.strip(), confidence=confidence)


def _valid_until(snap: Snapshot, draft: Draft) -> str:
    market = f"{notes.MARKET_DAYS}d" if notes.is_market_data(draft.type, draft.tags) else ""
    if not (written := draft.valid_until or market):
        return ""
    until = records.convert(records.Expiry, written, "valid_until")
    if until.kind == "never":
        return "never"
    if until.kind == "duration" and until.seconds and until.seconds % times.DAY == 0:
        day = times.parse_time(_day(snap, draft))
        return _spell(day._replace(seconds=day.seconds + until.seconds))
    end = until.end(snap.zone, draft.date.start(snap.zone) if draft.date else snap.now)
    if end <= snap.now and not draft.date:  # a note with a date of its own may be a record of the past
        raise OrgosError(f"valid_until: '{written}' has passed, so the note would arrive expired.")
    return _spell(until) if until.kind == "date" else times.iso(int(end), snap.zone)


def _superseded(tx: Transaction, name: str) -> str:
    shelf = tx.memo(Shelf)
    path = shelf.find(name)
    if path in shelf.successors:
        raise OrgosError(f"is superseded already, by {shelf.successors[path]}. Supersede that one.", path)
    return path


def _nearest(db: sqlite3.Connection, draft: Draft, now: float) -> list[Hit]:
    """The current notes on the same subject. One that says the same, or context that does, is a refusal."""
    only = Filter(("context", *NOTES), hidden=[*find.stale_paths(db, now), *draft.supersedes])
    words = f"{draft.title}\n{draft.body[:1500]}".translate(dict.fromkeys(map(ord, '"“”＂'), " "))
    hits = rank(db, parse_query(words), only, 10, {})
    names = Names(hit.path for hit in hits)
    excused = {path for name in draft.distinct_from for path in names.find(name)}
    texts = {hit.path: index.text_of(db, hit.path) for hit in hits}
    for hit in hits:
        if hit.path not in excused and _repeats(draft, texts[hit.path]):
            raise OrgosError(_refusal(hit))
    shown = (hit for hit in hits if hit.layer != "context")
    return [hit for hit in shown if likeness.is_related(words, f"{hit.title}\n{texts[hit.path]}")][:3]


def _repeats(draft: Draft, old: str) -> bool:
    ours = (f"{draft.title}\n{draft.body}", draft.body or draft.title)
    theirs = [likeness.features(version) for version in (old, notes.claim(old))]
    return any(likeness.repeats(new, other) for new in map(likeness.features, ours) for other in theirs)


def _refusal(hit: Hit) -> str:
    ways = f"If it is about something else, add --distinct-from {shlex.quote(hit.path)}"
    if hit.layer in ("inbox", "library"):
        ways = f"To correct or renew that note, add --supersedes {shlex.quote(hit.path)}\n{ways}"
    return f"not stored: it is a near-duplicate of {hit.path}\n  {text.printable(hit.snippet)}\n{ways}"
