"""Housekeeping that any writing command finishes: meeting, closing, expiry, follow-ups and the archive."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from orgos.core.signals import inbox, resolve, signal_files
from orgos.core.signals.drafts import MAX_HOPS, Draft
from orgos.core.signals.lifecycle import SIGNALS, Signal
from orgos.core.signals.owed import OWED
from orgos.core.signals.reconcile import Reconciliation, archive_path, numbered
from orgos.core.signals.signal_files import FOLDER, Header
from orgos.core.state import alerts, machines
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot
from orgos.files import documents, header, text
from orgos.files.errors import OrgosError

if TYPE_CHECKING:
    from orgos.core.state.transaction import Transaction


def route_signals(tx: "Transaction") -> None:
    """Each step leaves what the next command can finish, should this one die."""
    while True:
        tx.record_housekeeping(tx.memo(Reconciliation).events)
        if events := list(due(tx)):
            tx.untyped_append(events)
        elif not (_follow_up(tx) or _file_away(tx)):
            return


def due(snap: Snapshot) -> Iterator[dict[str, Any]]:
    """The closings, expiries and escalations that are owed now."""
    survey, now = snap.memo(Reconciliation), snap.now
    declared = signal_files.declared_types(snap)
    escalating = {
        signal_files.type_name(name) for name, rules in declared.items() if rules and rules.escalate_to
    }
    watched = {*escalating, "escalation"}
    for signal in survey.signals.values():
        handled = signal.consumed or signal.status or signal.done_by
        quiet = not handled and now < (signal.expires or math.inf) and signal.type not in watched
        if quiet or signal.end or signal.path in survey.unreadable:
            continue
        state = signal.state(now)
        if state == "done":
            yield from _closing(snap, signal)
        elif state == "expired":
            fields = {
                "digest": signal.digest,
                "title": signal.title,
                "waiting": inbox.waiting_on(snap, signal),
            }
            yield {"event": "signal.expired", "signal": signal.id, **fields}
        elif signal.type == "escalation" and signal.cause and not signal.notes:
            cause = snap.ledger.get(SIGNALS, signal.cause)
            if cause and cause.end in ("done", "cancelled"):
                note = f"{cause.id} has been handled."
                yield {
                    "event": "signal.consumed",
                    "signal": signal.id,
                    "shares": signal.waiting,
                    "note": note,
                }
        elif signal.type in escalating and not signal.escalated and signal.marks and now > signal.due:
            yield {"event": "signal.escalated", "signal": signal.id, "sends": _escalations(snap, signal)}


def _closing(snap: Snapshot, signal: Signal) -> Iterator[dict[str, Any]]:
    rules, how = resolve.type_rules(snap, signal.type), signal.status or "done"
    if rules is None:
        return  # what follows it is not known yet
    reports = [f"{note.actor}: {note.text}" for note in signal.notes if note.text]
    report = "\n\n".join([f"Follows {signal.type} `{signal.id}`.", *reports, inbox.body(snap, signal)])
    then = [
        Draft(kind, title=signal.title, body=_clipped(report), sender="orgos").after(signal, "then").stored()
        for kind in (rules.then if how == "done" else ())
    ]
    left = inbox.waiting_on(snap, signal._replace(status=""))
    yield {
        "event": "signal.closed",
        "signal": signal.id,
        "how": how,
        "digest": signal.digest,
        "title": signal.title,
        "cut_short": left if len(left) > 1 else None,
        "sends": then or None,
    }


def _escalations(snap: Snapshot, signal: Signal) -> list[dict[str, Any]]:
    rules, who = resolve.type_rules(snap, signal.type), ", ".join(inbox.waiting_on(snap, signal))
    assert rules
    body = f"The {signal.type} `{signal.id}` was due {snap.when(signal.due)}, and still waits on {who}."
    priority = "critical" if signal.priority == "critical" else "high"
    draft = Draft("escalation", (), f"Overdue with {who}: {signal.title}", body, priority, "orgos", wake=True)
    return [draft._replace(to=(target,)).after(signal, "escalate").stored() for target in rules.escalate_to]


def _clipped(report: str, limit: int = 8000) -> str:
    return report if len(report) <= limit else f"{report[:limit]}\n\n(Cut here. The cause has the rest.)"


def _follow_up(tx: "Transaction") -> bool:
    """Write the follow-ups that are owed. True if anything changed."""
    changed = False
    for key, (draft, at) in sorted(tx.ledger.live(OWED).items()):
        assert draft
        if not draft.to and not (resolve.type_rules(tx, draft.type) and tx.configured):
            continue  # its recipient is in a file that cannot be read
        skipped = {"event": "signal.skipped", "signal": key, "cause": draft.cause, "title": draft.title}
        if draft.hops > MAX_HOPS and draft.to != (FOUNDER,):
            tx.untyped_append([skipped | {"why": "hops"}])
        elif twin := inbox.with_key(tx, draft.key) or tx.ledger.get(SIGNALS, key):
            tx.untyped_append([skipped | {"why": "key", "twin": twin.id}])
        elif not place(tx, key, render(tx, _addressed(tx, draft), at)):
            continue
        changed = True
    return changed


def _addressed(snap: Snapshot, draft: Draft) -> Draft:
    """A follow-up is never dropped for want of a recipient: it goes to the founder."""
    try:
        return draft._replace(to=resolve.recipients(snap, Header(draft.type, draft.to)))
    except OrgosError as error:
        return draft._replace(to=(FOUNDER,), body=f"This could not be routed: {error}\n\n{draft.body}")


def render(snap: Snapshot, draft: Draft, at: float) -> str:
    fields = {"type": draft.type, "priority": draft.priority, "to": draft.to, "from": draft.sender}
    timing = {
        "created": snap.iso(at),
        "not_before": draft.not_before,
        "sla": draft.sla,
        "expires": draft.expires,
    }
    chain = {"cause": draft.cause, "thread": draft.thread, "hops": draft.hops}
    title = text.one_line(draft.title, 200)
    return header.render(
        {"title": title, **fields, **timing, "wake": draft.wake, "key": draft.key, **chain}, draft.body
    )


def place(tx: "Transaction", key: str, content: str) -> bool:
    """Put a new file into `signals/`, where it is met like any other."""
    path = f"{FOLDER}/{key}.md"
    if path in signal_files.by_path(tx) or not tx.create(path, content):
        return False
    signal_files.by_path(tx)[path] = documents.parse(content, path, signal_files.read)._replace(mtime=tx.now)
    return True


def _file_away(tx: "Transaction") -> bool:
    """Move closed signals to the archive, and reopened ones back. True if any file moved."""
    survey, files = tx.memo(Reconciliation), signal_files.by_path(tx)
    returning = [signal for signal in survey.signals.values() if signal.archived and not signal.end]
    restored = [signal for signal in returning if _restore(tx, signal)]
    closed = [signal for signal in survey.signals.values() if signal.end and signal.archived is None]
    moves = {signal.path: signal for signal in closed if signal.path in files} | survey.leftovers
    if not moves or not machines.is_here(tx):
        return bool(restored)
    events, stuck, before = [], "", len(files)
    for path, signal in moves.items():
        try:
            target = next(name for name in numbered(archive_path(signal)) if tx.move(path, name))
        except OrgosError as error:
            stuck = f"A closed signal stays in signals/: {error}"
            continue
        del files[path]
        if path not in survey.leftovers:
            events.append({"event": "signal.archived", "signal": signal.id, "path": target})
    tx.untyped_append(events)
    if stuck and not alerts.is_raised(tx, "archive"):
        alerts.raise_alert(tx, "archive", stuck)
    return bool(restored) or len(files) < before


def _restore(tx: "Transaction", signal: Signal) -> bool:
    assert signal.archived
    try:
        content = text.read(tx.root, signal.archived)
        if not tx.move(signal.archived, signal.path):
            return False
    except OrgosError:
        return False  # it is open all the same, and is read from the archive
    signal_files.by_path(tx)[signal.path] = documents.parse(content, signal.path, signal_files.read)
    return True


def next_change(snap: Snapshot) -> float | None:
    """The next instant at which time alone changes a signal."""
    instants = (
        at
        for signal in inbox.pending(snap)
        for at in (signal.start, signal.due + 1, signal.expires, *dict(signal.snoozed).values())
    )
    return min((at for at in instants if at and at > snap.now), default=None)
