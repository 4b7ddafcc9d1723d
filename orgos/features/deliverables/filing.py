"""Accepting a deliverable. One journal line is the whole handoff, and the file appears only after it."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from orgos.core.company import Company
from orgos.core.schedule import jobs
from orgos.core.schedule.runs import RUNS, Run
from orgos.core.signals import actions, inbox
from orgos.core.signals.drafts import Draft
from orgos.core.signals.lifecycle import Signal
from orgos.core.state import alerts
from orgos.core.state.roles import FOUNDER
from orgos.core.state.transaction import Transaction
from orgos.features.deliverables import checking, document, requirements
from orgos.features.deliverables.document import FOLDER, WORK, Deliverable
from orgos.features.deliverables.events import DeliverableAnswered, DeliverableFiled
from orgos.features.deliverables.results import Work
from orgos.files import header, text, times
from orgos.files.errors import OrgosError
from orgos.files.paths import numbered
from orgos.files.queries import Where

_STAGED = f"{FOLDER}/.staged"
_SIGNAL_BODY_LENGTH = 6000  # characters of the document that its signal carries
_ID_DIGEST_LENGTH = 6
_REPEAT_WINDOW = 12 * times.HOUR
_WORK_MISSING = (
    f"{WORK}: is missing, and your checklist judges the work itself. Name its file in the header, as "
    f"'work: post.md', or put it under '## {WORK}'. If nothing is to be published, write 'work: none'."
)


class Filed(NamedTuple):
    """What came of delivering. Its fields are the keys of `orgos deliver --json`."""

    id: str
    title: str
    path: str
    answers: str | None
    next_owner: list[str]
    needs_founder: bool
    signals: list[str]


def deliver(
    company: Company, identity: str | None, content: str, file: str = "-", answers: str = "", work: str = ""
) -> Filed:
    """Call it outside any `with company...` block. `answers` and `work` stand in for the header's keys."""
    deliverable = _read(content, file, answers, work)
    with company.act(identity) as tx:
        if repeat := _accept_repeat(tx, deliverable):
            return repeat
        has_checklist = bool(requirements.checklist_of(tx, tx.actor))
        # Every fault is gathered before any is raised, so that the author can mend them in one go.
        faults = list(_document_faults(tx, deliverable))
    try:
        the_work = _find_work(company.root, deliverable, file)
    except OrgosError as error:
        the_work = None
        faults.append(f"work: {error}")
    if has_checklist and the_work:
        # A score may take minutes, so no lock is held. For a document that is refused anyway it is only a trial.
        result = checking.run(company, identity, the_work, dry_run=bool(faults))
        faults += [f"Checklist {result.checklist}, {failure}" for failure in result.failures]
    elif has_checklist and not deliverable.header.work:
        faults.append(_WORK_MISSING)
    if faults:
        listed = "".join(f"\n- {fault}" for fault in faults)
        raise OrgosError(
            f"is not accepted, and nothing was handed on. See: orgos deliver --template{listed}", file
        )
    with company.act(identity) as tx:
        # Another process may have filed it while the lock was free.
        return _accept_repeat(tx, deliverable) or _accept(tx, deliverable, the_work)


def place_staged(tx: Transaction) -> None:
    """Put in place the files whose handoff is journalled, and drop those of one that never happened."""
    for staged in sorted((tx.root / _STAGED).glob("*.staged")):
        if not tx.journal.count(DeliverableFiled, Where({DeliverableFiled.deliverable: staged.stem})):
            staged.unlink()
            continue
        for path in numbered(f"{FOLDER}/{staged.stem}.md"):
            if tx.move(f"{_STAGED}/{staged.name}", path):
                break
    with suppress(OSError):
        (tx.root / _STAGED).rmdir()


def _read(content: str, file: str, answers: str, work: str) -> Deliverable:
    if len(content.encode(errors="replace")) > checking.SIZE_LIMIT:
        raise OrgosError(
            "is over the limit of 256 KiB. Put the bulk in a file of its own, and name that.", file
        )
    deliverable = document.read(content, file)
    written = deliverable.header
    return deliverable._replace(
        header=written._replace(answers=answers or written.answers, work=work or written.work)
    )


def _document_faults(tx: Transaction, deliverable: Deliverable) -> Iterator[str]:
    yield from document.section_faults(deliverable)
    for warning in deliverable.warnings:
        yield f"Header, line {warning.line}: {warning.message}"
    try:
        tx.team.recipients(deliverable.owners or ())
    except OrgosError as error:
        yield f"Next owner: {error} Or write none."
    try:
        if signal := _answered_signal(tx, deliverable):
            actions.own_shares(tx, signal)
    except OrgosError as error:
        yield f"answers: {error}"


def _find_work(root: Path, deliverable: Deliverable, file: str) -> Work | None:
    """The work itself: the file that the header names, or else the document's own section."""
    name = deliverable.header.work
    if name.casefold() not in ("", "none"):
        # Beside the document, in the current folder, or from the company's root.
        places = (Path(file).parent / name, Path(name), root / name)
        found = next(filter(os.path.exists, places), name)  # if none has it, reading gives the error
        return checking.read_work(root, str(found))
    section = deliverable.sections.get(WORK, "").strip()
    return Work(text=section) if section else None


def _accept(tx: Transaction, deliverable: Deliverable, work: Work | None) -> Filed:
    """The file is staged first, and housekeeping moves it into place once the event is journalled."""
    body = deliverable.body
    if work and work.path:  # the filed document stands alone, so it has a copy
        body += f"\n\n## {WORK}\n\n{work.text}"
    event = _handoff_event(tx, deliverable, body, work)
    fields = {
        "title": deliverable.title,
        "date": tx.iso(tx.now),
        "author": tx.actor,
        "type": "deliverable",
        "tags": deliverable.header.tags,
        "answers": event.signal,
        "next_owner": event.to or "none",
    }
    tx.create(f"{_STAGED}/{event.deliverable}.staged", header.render(fields, body))
    tx.record(event)
    _clear_dropped_alerts(tx)
    return _as_filed(event)


def _handoff_event(
    tx: Transaction, deliverable: Deliverable, body: str, work: Work | None
) -> DeliverableFiled:
    deliverable_id = _deliverable_id(tx, deliverable)
    path = f"{FOLDER}/{deliverable_id}.md"
    run = _actors_run(tx)
    answered = _answered_signal(tx, deliverable)
    shares = actions.own_shares(tx, answered) if answered else None
    owners = tx.team.recipients(deliverable.owners or ())
    needs_founder = tx.actor != FOUNDER and (deliverable.needs_founder or FOUNDER in owners)

    draft = _draft(tx, deliverable.title, body, deliverable_id)
    if work and work.path:
        draft = draft._replace(body=f"{draft.body}\nIts work is in `{work.path}`")
    if answered:
        draft = draft._replace(priority=answered.priority).after(answered, deliverable_id)
    sends = []
    if roles := tuple(owner for owner in owners if owner != FOUNDER):
        sends.append(draft._replace(to=roles))
    if needs_founder:
        sends.append(draft._replace(to=(FOUNDER,)))
    elif answered:
        sends += _reply_to_founder(tx, draft, answered)
    return DeliverableFiled(
        deliverable=deliverable_id,
        title=deliverable.title,
        path=path,
        to=owners,
        needs_founder=needs_founder,
        run=run.id if run else None,
        signal=answered.id if answered else None,
        shares=shares,
        note=f"Delivered {path}" if answered else None,
        sends=tuple(sends),
    )


def _clear_dropped_alerts(tx: Transaction) -> None:
    """A deliverable makes up for a dropped one of its own job. Outside any job, it makes up for them all."""
    run = _actors_run(tx)
    every_job = ["", *(tx.memo(jobs.written) or ())]  # "" stands for runs outside any job
    made_up_for = [run.job] if run and run.job else every_job
    role = tx.team.roles.get(tx.actor)
    earlier_ids = role.header.aliases if role else ()  # an alert keeps its name when the role is renamed
    for name in (tx.actor, *earlier_ids):
        for job in made_up_for:
            alerts.clear(tx, requirements.dropped_alert_name(name, job))


def _accept_repeat(tx: Transaction, deliverable: Deliverable) -> Filed | None:
    """A repeat files and hands on nothing, but consumes a signal that it did not name before. None if it is new."""
    earlier = _filed_before(tx, deliverable)
    if not earlier:
        return None
    filed = _as_filed(earlier)
    signal = _answered_signal(tx, deliverable)
    if not signal:
        return filed
    answered_before = tx.latest(
        DeliverableAnswered,
        {DeliverableAnswered.deliverable: filed.id, DeliverableAnswered.signal: signal.id},
    )
    if signal.id != filed.answers and not answered_before:
        draft = _draft(tx, deliverable.title, deliverable.body, filed.id)
        draft = draft.after(signal, rule=f"{filed.id} {signal.id}")
        event = DeliverableAnswered(
            deliverable=filed.id,
            signal=signal.id,
            shares=actions.own_shares(tx, signal),
            note=f"Delivered {filed.path}",
            # A founder who was sent the document when it was filed needs no second copy.
            sends=() if filed.needs_founder else _reply_to_founder(tx, draft, signal),
        )
        tx.record(event)
    return filed._replace(answers=signal.id)


def _filed_before(tx: Transaction, deliverable: Deliverable) -> DeliverableFiled | None:
    """The same document from today, from earlier in this run, or from a few hours before midnight."""
    run = _actors_run(tx)
    # Outside a run, the same words a day later are another day's report.
    began = run.started if run else tx.now - _REPEAT_WINDOW
    lately = Where(since=min(began, tx.midnight()))
    name = _undated_id(tx, deliverable)
    filings = tx.journal.select(DeliverableFiled, lately)
    return next((filed for filed in filings if filed.deliverable.endswith(f"-{name}")), None)


def _draft(tx: Transaction, title: str, body: str, deliverable_id: str) -> Draft:
    """The signal that carries the document, as yet to nobody."""
    if len(body) > _SIGNAL_BODY_LENGTH:
        body = f"{body[:_SIGNAL_BODY_LENGTH]}\n\n(Cut here.)"
    return Draft(
        type="deliverable",
        title=title,
        body=f"{body}\n\nFiled as {FOLDER}/{deliverable_id}.md",
        sender=tx.actor,
        cause=deliverable_id,
    )


def _reply_to_founder(tx: Transaction, draft: Draft, answered: Signal) -> tuple[Draft, ...]:
    """The document as a reply to the founder, if it answers a signal of theirs."""
    if tx.actor != FOUNDER and tx.team.find(answered.sender) == FOUNDER:
        return (draft._replace(type="reply", to=(FOUNDER,)),)
    return ()


def _as_filed(event: DeliverableFiled) -> Filed:
    return Filed(
        id=event.deliverable,
        title=event.title,
        path=event.path,
        answers=event.signal,
        next_owner=list(event.to),
        needs_founder=event.needs_founder,
        signals=[draft.id for draft in event.sends],
    )


def _deliverable_id(tx: Transaction, deliverable: Deliverable) -> str:
    day = times.show(tx.now, tx.zone, "%Y-%m-%d")
    return f"{day}-{_undated_id(tx, deliverable)}"


def _undated_id(tx: Transaction, deliverable: Deliverable) -> str:
    """The same for the same document, from the same author in the same run."""
    run = _actors_run(tx)
    run_id = run.id if run else None
    # Without `answers`, so that one document may answer several signals and be filed once.
    written = deliverable.header._replace(answers="")
    digest = text.digest(f"{tx.actor} {run_id} {written} {deliverable.body}")
    slug = text.slug(deliverable.title) or "deliverable"
    return f"{slug}-{digest[:_ID_DIGEST_LENGTH]}"


def _actors_run(tx: Transaction) -> Run | None:
    """The actor's live run, if any. A role has only one at a time."""
    return next((run for run in tx.ledger.live(RUNS).values() if run.role == tx.actor), None)


def _answered_signal(tx: Transaction, deliverable: Deliverable) -> Signal | None:
    name = deliverable.header.answers
    return None if name.casefold() in ("", "none") else inbox.find(tx, name)
