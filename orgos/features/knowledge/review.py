"""`kb review`: what in the knowledge base needs a look, and whose it is."""

from collections.abc import Iterator
from typing import NamedTuple

from orgos.core.company import Company
from orgos.core.schedule.runs import Run
from orgos.core.signals import actions, inbox
from orgos.core.signals.drafts import Draft
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.features.knowledge import links, notes, succession
from orgos.features.knowledge.catalog import Catalog
from orgos.features.knowledge.notes import INBOX, KERNEL, Names, Note
from orgos.features.knowledge.search import likeness
from orgos.features.knowledge.shelf import Shelf, notes_in
from orgos.files import documents, header, text, times
from orgos.files.cache import Cache
from orgos.files.errors import OrgosError

UNPROCESSED_DAYS, UNTOUCHED_DAYS = 7, 180
_LISTED = 40  # findings in one signal
_ADVICE = {
    "unreadable": "mend its header",
    "supersession": "mend its `supersedes` or `superseded_by`",
    "expired": "check it again and add the result with `kb add --supersedes PATH`, or delete it",
    "duplicate": "merge the two with `kb add --supersedes PATH --supersedes PATH`, or delete one",
    "unprocessed": "`kb promote PATH` if it will last, and delete it otherwise",
    "untouched": "if it still holds, put today's date in its header as `reviewed:`; if not, supersede it",
    "broken-link": "mend or remove the link",
}


class Finding(NamedTuple):
    kind: str  # a key of _ADVICE
    path: str
    owner: str
    detail: str


def findings(company: Company) -> list[Finding]:
    """Call it outside the company's lock, which it takes only for a moment: every note is read after that."""
    with company.read() as snap:
        files = Catalog(snap)
    private = Cache(None)  # the company's own may be used only under the lock
    docs = documents.Documents(snap.root, private, lambda: list(files.vaults.values()))
    shelf, axioms = Shelf(snap, docs), notes_in(docs, KERNEL)
    private.close(save=False)
    found = _of_notes(snap, files, shelf)
    every = shelf.files | axioms
    for problem in succession.problems(shelf, axioms, files):
        theirs = _owner(snap, every[problem.path].record)
        found.append(Finding("supersession", problem.path, theirs, problem.message))
    return sorted(found, key=lambda finding: (list(_ADVICE).index(finding.kind), finding.path))


def _of_notes(snap: Snapshot, files: Catalog, shelf: Shelf) -> list[Finding]:
    keys = files.stamps()
    names = Names([*keys, *(role.path for role in snap.team.roles.values())])
    found, current = [], {}
    for path in sorted({*shelf.files, *(path for path in keys if path.startswith(f"{KERNEL}/"))}):
        note = None
        try:
            content = files.text(path)
            note = (shelf.files.get(path) or documents.parse(content, path, notes.read_note)).need()
            faults = list(_faults(snap, shelf, path, note))
            if not shelf.stale(path, note):
                body = header.split(content, path).body
                current[path] = note, body
                faults += [("broken-link", link) for link in links.broken(snap.root, path, body, names)]
        except OrgosError as error:
            faults = [("unreadable", error.problem.message)]
        found += [Finding(kind, path, _owner(snap, note), detail) for kind, detail in faults]
    return [*found, *_duplicates(snap, current)]


def notify(tx: Transaction, found: list[Finding]) -> list[str]:
    """Send each owner one signal, unless the last is still open. Returns the new signals' ids."""
    sent = []
    for person in sorted({finding.owner for finding in found}):
        theirs, key = [finding for finding in found if finding.owner == person], f"kb-review:{person}"
        if not inbox.with_key(tx, key):
            title = f"Knowledge review: {text.count(len({finding.path for finding in theirs}), 'note')} to look at"
            draft = Draft("kb-review", (person,), title, _body(theirs), "low", "orgos", key=key)
            sent.append(actions.send(tx, draft)[0].id)
    return sent


def job(company: Company, run: Run) -> str:
    found = findings(company)
    with company.write() as tx:
        return f"{text.count(len(found), 'finding')}, {text.count(len(notify(tx, found)), 'signal')} sent."


def _owner(snap: Snapshot, note: Note | None) -> str:
    """The note's `owner`, else its author, else the triage role, else the founder."""
    names = (note.header.owner, note.header.author) if note else ()
    return next(filter(None, map(snap.team.find, (*names, snap.settings.triage))), FOUNDER)


def _faults(snap: Snapshot, shelf: Shelf, path: str, note: Note) -> Iterator[tuple[str, str]]:
    head = note.header
    if shelf.successor(path, note):
        return
    if stale := shelf.stale(path, note):
        yield "expired", stale
    elif note.missing or not head.date:
        yield "unreadable", f"its header has no {', '.join(note.missing)}, so search does not know it"
    elif path.startswith(f"{INBOX}/"):
        if (age := snap.now - head.date.start(snap.zone)) > UNPROCESSED_DAYS * times.DAY:
            yield "unprocessed", f"in the inbox for {times.span(age)}"
    elif not path.startswith(f"{KERNEL}/") and not head.valid_until:
        # By the header, not the file's time, which every clone and checkout resets.
        age = snap.now - max(when.start(snap.zone) for when in (head.date, head.reviewed) if when)
        if age > UNTOUCHED_DAYS * times.DAY:
            yield "untouched", f"not reviewed for {times.span(age)}"


def _duplicates(snap: Snapshot, current: dict[str, tuple[Note, str]]) -> Iterator[Finding]:
    def standing(path: str) -> tuple[bool, bool, float]:
        date = current[path][0].header.date
        return not path.startswith(KERNEL), path.startswith(INBOX), date.seconds if date else snap.now

    claims = ((path, notes.claim(current[path][1])) for path in sorted(current, key=standing))
    for copy, original in likeness.duplicates(claims):
        excuses = (*current[copy][0].header.distinct_from, *current[original][0].header.distinct_from)
        if not any(map(Names((copy, original)).find, excuses)):
            yield Finding("duplicate", copy, _owner(snap, current[copy][0]), f"says the same as {original}")


def _body(found: list[Finding]) -> str:
    lines = []
    for kind, advice in _ADVICE.items():
        if some := [finding for finding in found[:_LISTED] if finding.kind == kind]:
            lines += [f"\n**{kind}**: {advice}.\n"]
            lines += [f"- {text.inline(f'{finding.path}: {finding.detail}', 400)}" for finding in some]
    more = f"And {len(found) - _LISTED} more. " if len(found) > _LISTED else ""
    lines.append(f"\n{more}The list as it is now: `orgos kb review --dry-run`")
    return "\n".join(lines)
