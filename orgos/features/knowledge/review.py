"""`kb review`: what in the knowledge base needs a look, and whose it is."""

from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

from orgos.core.company import Company
from orgos.core.signals import actions, inbox
from orgos.core.signals.drafts import Draft
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import HOUSEKEEPER, Transaction
from orgos.features.knowledge import links, notes, succession
from orgos.features.knowledge.catalog import Catalog
from orgos.features.knowledge.folders import INBOX, KERNEL
from orgos.features.knowledge.notes import Note
from orgos.features.knowledge.references import Names
from orgos.features.knowledge.search import likeness
from orgos.features.knowledge.shelf import Shelf, notes_in
from orgos.files import documents, header, text, times
from orgos.files.cache import Cache
from orgos.files.errors import OrgosError

Kind = Literal[
    "unreadable", "supersession", "expired", "duplicate", "unprocessed", "untouched", "broken-link"
]

UNPROCESSED_DAYS = 7
UNTOUCHED_DAYS = 180
_FINDINGS_PER_SIGNAL = 40
# Findings are listed in this order.
_ADVICE: dict[Kind, str] = {
    "unreadable": "mend its header",
    "supersession": "mend its `supersedes` or `superseded_by`",
    "expired": "check it again and add the result with `kb add --supersedes PATH`, or delete it",
    "duplicate": "merge the two with `kb add --supersedes PATH --supersedes PATH`, or delete one",
    "unprocessed": "`kb promote PATH` if it will last, and delete it otherwise",
    "untouched": "if it still holds, put today's date in its header as `reviewed:`; if not, supersede it",
    "broken-link": "mend or remove the link",
}


class Finding(NamedTuple):
    kind: Kind
    path: str
    owner: str
    detail: str


class _CurrentNote(NamedTuple):
    """One that is neither expired nor superseded."""

    note: Note
    body: str


def findings(company: Company) -> list[Finding]:
    """Call it outside the company's lock, which it takes only for a moment: every note is read after that."""
    with company.read() as snap:
        catalog = Catalog(snap)
    private_cache = Cache(None)  # the company's own may be used only under the lock
    docs = documents.Documents(snap.root, private_cache, lambda: list(catalog.vaults.values()))
    shelf = Shelf(snap, docs)
    kernel_files = notes_in(docs, KERNEL)
    private_cache.close(save=False)
    every_finding = _review_notes(snap, catalog, shelf)
    files = shelf.files | kernel_files
    for problem in succession.problems(shelf, kernel_files, catalog):
        owner = _owner(snap, files[problem.path].record)
        every_finding.append(
            Finding(kind="supersession", path=problem.path, owner=owner, detail=problem.message)
        )
    kinds = list(_ADVICE)
    return sorted(every_finding, key=lambda finding: (kinds.index(finding.kind), finding.path))


def notify(tx: Transaction, every_finding: list[Finding]) -> list[str]:
    """Send each owner one signal, unless the last is still open. Returns the new signals' ids."""
    sent = []
    for owner in sorted({finding.owner for finding in every_finding}):
        key = f"kb-review:{owner}"
        if inbox.with_key(tx, key):
            continue
        theirs = [finding for finding in every_finding if finding.owner == owner]
        paths = {finding.path for finding in theirs}
        draft = Draft(
            type="kb-review",
            to=(owner,),
            title=f"Knowledge review: {text.count(len(paths), 'note')} to look at",
            body=_signal_body(theirs),
            priority="low",
            sender=HOUSEKEEPER,
            key=key,
        )
        signal, _ = actions.send(tx, draft)
        sent.append(signal.id)
    return sent


def review_and_notify(company: Company) -> str:
    """The kb-review job."""
    every_finding = findings(company)
    with company.write() as tx:
        sent = notify(tx, every_finding)
    return f"{text.count(len(every_finding), 'finding')}, {text.count(len(sent), 'signal')} sent."


def _review_notes(snap: Snapshot, catalog: Catalog, shelf: Shelf) -> list[Finding]:
    searchable = catalog.stamps()
    link_targets = Names(
        [*searchable, *catalog.run_stamps(), *(role.path for role in snap.team.roles.values())]
    )
    kernel_paths = (path for path in searchable if path.startswith(f"{KERNEL}/"))
    every_finding = []
    current = {}
    for path in sorted({*shelf.files, *kernel_paths}):
        note = None
        try:
            content = catalog.text(path)
            # The shelf has no kernel files, which are reviewed as they were sealed.
            file = shelf.files.get(path) or documents.parse(content, path, notes.read_note)
            note = file.need()
            faults = list(_faults(snap, shelf, path, note))
            if not shelf.why_stale(path, note):
                body = header.split(content, path).body
                current[path] = _CurrentNote(note=note, body=body)
                broken_links = links.broken(snap.root, path, body, link_targets)
                faults += [("broken-link", link) for link in broken_links]
        except OrgosError as error:
            faults = [("unreadable", error.problem.message)]
        for kind, detail in faults:
            every_finding.append(Finding(kind=kind, path=path, owner=_owner(snap, note), detail=detail))
    return [*every_finding, *_duplicates(snap, current)]


def _owner(snap: Snapshot, note: Note | None) -> str:
    """The note's `owner`, else its author, else the triage role, else the founder."""
    names = (note.header.owner, note.header.author) if note else ()
    for name in (*names, snap.settings.triage):
        if person := snap.team.find(name):
            return person
    return FOUNDER


def _faults(snap: Snapshot, shelf: Shelf, path: str, note: Note) -> Iterator[tuple[Kind, str]]:
    date = note.header.date
    if shelf.successor(path, note):
        return  # it has been dealt with
    if stale := shelf.why_stale(path, note):
        yield "expired", stale
    elif note.missing or not date:
        yield "unreadable", f"its header has no {', '.join(note.missing)}, so search does not know it"
    elif path.startswith(f"{INBOX}/"):
        age = snap.now - date.start(snap.zone)
        if age > UNPROCESSED_DAYS * times.DAY:
            yield "unprocessed", f"in the inbox for {times.span(age)}"
    elif not path.startswith(f"{KERNEL}/") and not note.header.valid_until:
        # By the header, not the file's time, which every clone and checkout resets.
        last_touched = max(when.start(snap.zone) for when in (date, note.header.reviewed) if when)
        age = snap.now - last_touched
        if age > UNTOUCHED_DAYS * times.DAY:
            yield "untouched", f"not reviewed for {times.span(age)}"


def _duplicates(snap: Snapshot, current: Mapping[str, _CurrentNote]) -> Iterator[Finding]:
    def seniority(path: str) -> tuple[bool, bool, float]:
        """The first counts as the original: the kernel's, then the library's, and within a layer the oldest."""
        date = current[path].note.header.date
        written = date.seconds if date else snap.now
        return not path.startswith(KERNEL), path.startswith(INBOX), written

    claims = ((path, notes.claim(current[path].body)) for path in sorted(current, key=seniority))
    for copy, original in likeness.duplicates(claims):
        pair = Names((copy, original))
        distinct_from = current[copy].note.header.distinct_from + current[original].note.header.distinct_from
        if not any(pair.find(name) for name in distinct_from):
            owner = _owner(snap, current[copy].note)
            yield Finding(kind="duplicate", path=copy, owner=owner, detail=f"says the same as {original}")


def _signal_body(theirs: list[Finding]) -> str:
    listed = theirs[:_FINDINGS_PER_SIGNAL]
    lines = []
    for kind, advice in _ADVICE.items():
        if entries := [f"{finding.path}: {finding.detail}" for finding in listed if finding.kind == kind]:
            lines.append(f"\n**{kind}**: {advice}.\n")
            lines += [f"- {text.inline(entry, limit=400)}" for entry in entries]
    left_out = len(theirs) - len(listed)
    more = f"And {left_out} more. " if left_out else ""
    lines.append(f"\n{more}The list as it is now: `orgos kb review --dry-run`")
    return "\n".join(lines)
