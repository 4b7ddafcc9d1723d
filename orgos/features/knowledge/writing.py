"""Adding a note, unless another says the same, and promoting one to the library."""

import os
import re
import shlex
import sqlite3
from typing import NamedTuple, TypedDict

from orgos.core.company import Company
from orgos.core.state.transaction import Transaction
from orgos.features.knowledge import company_index, drafts, notes
from orgos.features.knowledge.catalog import FOLDERS, NOTE_LAYERS, Catalog
from orgos.features.knowledge.drafts import Draft
from orgos.features.knowledge.events import NoteAdded, NotePromoted
from orgos.features.knowledge.folders import INBOX, LIBRARY
from orgos.features.knowledge.references import Names
from orgos.features.knowledge.search import index, likeness
from orgos.features.knowledge.search.candidates import Filter
from orgos.features.knowledge.search.query import parse_query
from orgos.features.knowledge.search.rank import Hit, rank
from orgos.features.knowledge.shelf import Shelf
from orgos.files import documents, text
from orgos.files.errors import OrgosError

_STARTS_WITH_HEADER = r"\s*---\s*\n[\w-]+:"
_RANDOM_BYTES = 2  # in a note's name, which keep two machines from choosing one
_QUERY_CHARACTERS = 1500  # of a new note's body, used to search for similar notes
_NOTES_COMPARED = 10
_NEAREST_SHOWN = 3


class NearJson(TypedDict):
    path: str
    title: str


class AddedJson(TypedDict):
    path: str
    title: str
    valid_until: str | None
    nearest: list[NearJson]
    expired: bool


class Added(NamedTuple):
    path: str
    title: str
    valid_until: str | None
    nearest: list[Hit]  # other notes on the same subject
    expired: bool

    def as_json(self) -> AddedJson:
        return AddedJson(
            path=self.path,
            title=self.title,
            valid_until=self.valid_until,
            nearest=[NearJson(path=hit.path, title=hit.title) for hit in self.nearest],
            expired=self.expired,
        )


def add(company: Company, identity: str | None, draft: Draft) -> Added:
    """Write a new note. Call it outside the company's lock."""
    draft = drafts.validate(_with_pasted_header(draft))
    with company.read() as snap:
        catalog = Catalog(snap)
    company_index.use(catalog, lambda db: None)  # a first index is slow, so it is not made under the lock
    with company.act(identity) as tx:
        draft = draft._replace(
            supersedes=tuple(_find_superseded(tx, name) for name in draft.supersedes),
            valid_until=drafts.resolve_valid_until(tx, draft),
            author=draft.author or tx.actor,
        )
        content = drafts.render(tx, draft)
        note = documents.parse(content, "", notes.read_note).need()
        expired = note.has_expired(tx.zone, tx.now)
        # Under the lock, so that of two roles with the same news only one stores it.
        nearest = company_index.use(Catalog(tx), lambda db: _check_against_others(db, draft, tx.now))
        path = _create(tx, draft, content)
        tx.record(NoteAdded(path=path, title=draft.title, supersedes=draft.supersedes or None))
    return Added(
        path=path, title=draft.title, valid_until=draft.valid_until or None, nearest=nearest, expired=expired
    )


def promote(tx: Transaction, name: str) -> str:
    """Move a note from the inbox to the library, unchanged, and return its new path."""
    shelf = tx.memo(Shelf)
    path = shelf.find(name)
    if not path.startswith(f"{INBOX}/"):
        raise OrgosError("is in the library already.", path)
    note = shelf.files[path].need()
    if note.missing:
        raise OrgosError(f"its header has no {', '.join(note.missing)}. Add that, then promote it.", path)
    if stale := shelf.why_stale(path, note):
        raise OrgosError(f"is {stale}. The library takes only what still holds.", path)
    target = LIBRARY + path.removeprefix(INBOX)
    if not tx.move(path, target):
        raise OrgosError(f"{target} exists, and notes are never overwritten. Rename this one first.", path)
    tx.record(NotePromoted(path=target, source=path, title=note.title))
    return target


def _with_pasted_header(draft: Draft) -> Draft:
    """A body may be a whole file, header and all."""
    is_from_file = draft.date or draft.other_lines
    if is_from_file or not re.match(_STARTS_WITH_HEADER, draft.body):
        return draft
    if draft.type == drafts.DEFAULT_TYPE:
        draft = draft._replace(type="")  # it may be only the default, which must not outweigh the header
    return drafts.from_file(draft, draft.body, "body")


def _find_superseded(tx: Transaction, name: str) -> str:
    shelf = tx.memo(Shelf)
    path = shelf.find(name)
    if path in shelf.successors:
        raise OrgosError(f"is superseded already, by {shelf.successors[path]}. Supersede that one.", path)
    return path


def _create(tx: Transaction, draft: Draft, content: str) -> str:
    slug = text.slug(draft.title, limit=48) or "note"
    while True:
        suffix = os.urandom(_RANDOM_BYTES).hex()
        path = f"{FOLDERS[draft.layer]}/{draft.day(tx)}-{slug}-{suffix}.md"
        if tx.create(path, content):
            return path


def _check_against_others(db: sqlite3.Connection, draft: Draft, now: float) -> list[Hit]:
    """Return the current notes on the same subject. Raise if a note or a context file says the same."""
    # A note may repeat one that is stale, or that it replaces: that is how a note is renewed.
    hidden = [*company_index.stale_paths(db, now), *draft.supersedes]
    only = Filter(layers=("context", *NOTE_LAYERS), hidden=hidden)
    # In a query, quotation marks would make a phrase that every result must have.
    query = re.sub('["“”＂]', " ", f"{draft.title}\n{draft.body[:_QUERY_CHARACTERS]}")
    hits = rank(db, parse_query(query), only, limit=_NOTES_COMPARED, similar={})
    names = Names(hit.path for hit in hits)
    excused = {path for name in draft.distinct_from for path in names.find(name)}
    texts = {hit.path: index.text_of(db, hit.path) for hit in hits}
    for hit in hits:
        if hit.path not in excused and _repeats(draft, texts[hit.path]):
            raise OrgosError(_refusal(hit))
    other_notes = (hit for hit in hits if hit.layer != "context")
    related = [hit for hit in other_notes if likeness.is_related(query, f"{hit.title}\n{texts[hit.path]}")]
    return related[:_NEAREST_SHOWN]


def _repeats(draft: Draft, old_text: str) -> bool:
    """Each is compared with and without its title, so that a new title does not make an old claim new."""
    new_forms = map(likeness.fingerprint, (f"{draft.title}\n{draft.body}", draft.body or draft.title))
    old_forms = [likeness.fingerprint(form) for form in (old_text, notes.claim(old_text))]
    return any(likeness.repeats(new, old) for new in new_forms for old in old_forms)


def _refusal(hit: Hit) -> str:
    lines = [f"not stored: it is a near-duplicate of {hit.path}", f"  {text.printable(hit.snippet)}"]
    if hit.layer in drafts.OPEN_LAYERS:
        lines.append(f"To correct or renew that note, add --supersedes {shlex.quote(hit.path)}")
    lines.append(f"If it is about something else, add --distinct-from {shlex.quote(hit.path)}")
    return "\n".join(lines)
