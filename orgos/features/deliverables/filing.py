"""Accepting a deliverable. One journal line is the whole handoff, and the file appears only after it."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from orgos.core.company import Company
from orgos.core.schedule import jobs
from orgos.core.schedule.runs import RUNS, Run
from orgos.core.signals import actions, inbox
from orgos.core.signals.drafts import Draft
from orgos.core.signals.reconcile import numbered
from orgos.core.state import alerts
from orgos.core.state.roles import FOUNDER
from orgos.core.state.transaction import Transaction
from orgos.features.deliverables import checking, document, requirements
from orgos.features.deliverables.document import WORK, Deliverable
from orgos.features.deliverables.results import Work
from orgos.files import header, text, times
from orgos.files.errors import OrgosError

FOLDER = "company/deliverables"
_STAGED = f"{FOLDER}/.staged"
_ANSWERED = "deliverable.answered"
_CARRIED = 6000  # characters of the document that its signal carries


class Filed(NamedTuple):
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
    if len(content.encode(errors="replace")) > checking.LIMIT:
        raise OrgosError(
            "is over the limit of 256 KiB. Put the bulk in a file of its own, and name that.", file
        )
    paper = document.read(content, file)
    head = paper.header
    paper = paper._replace(header=head._replace(answers=answers or head.answers, work=work or head.work))
    with company.act(identity) as tx:
        if earlier := _again(tx, paper):
            return earlier
        judged = bool(requirements.keys(tx, tx.actor).need().checklist)
        piece, faults = _work(company.root, paper, file, judged)
        faults = [*_faults(tx, paper), *faults]
    if judged and piece:
        result = checking.run(company, identity, piece, dry_run=bool(faults))
        faults += [f"Checklist {result.checklist}, {failure}" for failure in result.failures]
    if faults:
        listed = "".join(f"\n- {fault}" for fault in faults)
        raise OrgosError(
            f"is not accepted, and nothing was handed on. See: orgos deliver --template{listed}", file
        )
    with company.act(identity) as tx:
        return _again(tx, paper) or _accept(tx, paper, piece)


def finish(tx: Transaction) -> None:
    """Put in place the files whose handoff is journalled, and drop those of one that never happened."""
    for staged in sorted((tx.root / _STAGED).glob("*.staged")):
        if tx.journal.untyped_count(
            "event = 'deliverable.filed' AND json_extract(line, '$.deliverable') = ?", staged.stem
        ):
            for name in numbered(f"{FOLDER}/{staged.stem}.md"):
                if tx.move(f"{_STAGED}/{staged.name}", name):
                    break
        else:
            staged.unlink()
    with suppress(OSError):
        (tx.root / _STAGED).rmdir()


def _faults(tx: Transaction, paper: Deliverable) -> Iterator[str]:
    yield from document.lacks(paper)
    yield from (f"Header, line {warning.line}: {warning.message}" for warning in paper.warnings)
    try:
        tx.team.recipients(paper.owners or ())
    except OrgosError as error:
        yield f"Next owner: {error} Or write none."
    try:
        _consuming(tx, paper)
    except OrgosError as error:
        yield f"answers: {error}"


def _work(root: Path, paper: Deliverable, file: str, judged: bool) -> tuple[Work | None, list[str]]:
    """The work itself, or why it cannot be had."""
    named = paper.header.work
    if named and named.casefold() != "none":
        places = (Path(file).parent / named, Path(named), root / named)
        try:
            return checking.read_work(root, str(next(filter(os.path.exists, places), named))), []
        except OrgosError as error:
            return None, [f"work: {error}"]
    if inline := paper.sections.get(WORK, "").strip():
        return Work(inline), []
    missing = (
        f"{WORK}: is missing, and your checklist judges the work itself. Name its file in the header, as "
        f"'work: post.md', or put it under '## {WORK}'. If nothing is to be published, write 'work: none'."
    )
    return None, [missing] if judged and not named else []


def _accept(tx: Transaction, paper: Deliverable, piece: Work | None) -> Filed:
    name, run, consuming = _name(tx, paper), _running(tx), _consuming(tx, paper)
    owners, path = tx.team.recipients(paper.owners or ()), f"{FOLDER}/{name}.md"
    body = f"{paper.body}\n\n## {WORK}\n\n{piece.text}" if piece and piece.path else paper.body
    asks = tx.actor != FOUNDER and (paper.needs_founder or FOUNDER in owners)
    draft = _draft(tx, paper.title, body, name)
    if answered := inbox.get(tx, consuming.get("signal", "")):
        draft = draft._replace(priority=answered.priority).after(answered, name)
    roles = tuple(owner for owner in owners if owner != FOUNDER)
    sends = [draft._replace(to=roles)] if roles else []
    if asks:
        sends.append(draft._replace(to=(FOUNDER,)))
    elif answered:
        sends += _reply(tx, draft, answered.sender)
    fields = {"title": paper.title, "date": tx.iso(tx.now), "author": tx.actor, "type": "deliverable"}
    links = {"tags": paper.header.tags, "answers": consuming.get("signal"), "next_owner": owners or "none"}
    tx.create(f"{_STAGED}/{name}.staged", header.render(fields | links, body))
    facts = {"deliverable": name, "title": paper.title, "path": path, "to": owners, "needs_founder": asks}
    note = f"Delivered {path}" if consuming else None
    tx.untyped_record("deliverable.filed", sends, **facts, run=run and run.id, **consuming, note=note)
    for job in [run.job] if run and run.job else ["", *(tx.memo(jobs.written) or ())]:
        alerts.clear(tx, requirements.dropped(tx.actor, job))
    filed = _earlier(tx, paper)
    assert filed
    return filed


def _draft(tx: Transaction, title: str, body: str, name: str) -> Draft:
    cut = body if len(body) <= _CARRIED else f"{body[:_CARRIED]}\n\n(Cut here.)"
    return Draft(
        "deliverable", (), title, f"{cut}\n\nFiled as {FOLDER}/{name}.md", sender=tx.actor, cause=name
    )


def _reply(tx: Transaction, draft: Draft, asker: str) -> list[Draft]:
    """The founder hears of what they asked for."""
    hears = tx.actor != FOUNDER and tx.team.find(asker) == FOUNDER
    return [draft._replace(type="reply", to=(FOUNDER,))] if hears else []


def _again(tx: Transaction, paper: Deliverable) -> Filed | None:
    """A repeat files and hands on nothing, but consumes a signal that it did not name before."""
    filed, named = _earlier(tx, paper), paper.header.answers
    if not filed or named.casefold() in ("", "none"):
        return filed
    signal = inbox.find(tx, named)
    if signal.id != filed.answers and not tx.untyped_latest(
        _ANSWERED, deliverable=filed.id, signal=signal.id
    ):
        draft = _draft(tx, paper.title, paper.body, filed.id).after(signal, f"{filed.id} {signal.id}")
        sends = [] if filed.needs_founder else _reply(tx, draft, signal.sender)
        note = f"Delivered {filed.path}"
        tx.untyped_record(_ANSWERED, sends, deliverable=filed.id, **actions.consuming(tx, signal), note=note)
    return filed._replace(answers=signal.id)


def _earlier(tx: Transaction, paper: Deliverable) -> Filed | None:
    """The same document, from the same author in the same run, is one deliverable however often it is sent."""
    event = tx.untyped_latest("deliverable.filed", deliverable=_name(tx, paper))
    if not event:
        return None
    data, sent = event.data, [draft["id"] for draft in event.data.get("sends", ())]
    return Filed(
        data["deliverable"],
        data["title"],
        data["path"],
        data.get("signal"),
        data["to"],
        data["needs_founder"],
        sent,
    )


def _name(tx: Transaction, paper: Deliverable) -> str:
    run, head = _running(tx), paper.header._replace(answers="")
    origin = text.digest(f"{tx.actor} {run and run.id} {head} {paper.body}")
    return f"{times.show(tx.now, tx.zone, '%Y-%m-%d')}-{text.slug(paper.title) or 'deliverable'}-{origin[:6]}"


def _running(tx: Transaction) -> Run | None:
    """A role has one run at a time."""
    return next((run for run in tx.ledger.live(RUNS).values() if run.role == tx.actor), None)


def _consuming(tx: Transaction, paper: Deliverable) -> dict[str, Any]:
    named = paper.header.answers
    return actions.consuming(tx, inbox.find(tx, named)) if named and named.casefold() != "none" else {}
