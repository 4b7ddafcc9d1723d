"""From a signal's header to its terms: who gets it, when it is due and when it expires."""

from orgos.core.signals import signal_files
from orgos.core.signals.lifecycle import Signal
from orgos.core.signals.signal_files import Header, Type
from orgos.core.state import priorities, settings
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot
from orgos.files import times
from orgos.files.errors import OrgosError, nearest


def type_rules(snap: Snapshot, kind: str) -> Type | None:
    """What signals.yaml says of a type, or None while that cannot be read."""
    written = signal_files.types(snap).record
    return written.named(kind) if written else None


def mistyped(snap: Snapshot, kind: str) -> str | None:
    """The declared type that this undeclared one is a near miss of."""
    declared = set(map(signal_files.type_name, signal_files.declared_types(snap)))
    return None if kind in declared else nearest(kind, declared, 0.75)


def resolve_signal(snap: Snapshot, base: Signal, header: Header, mtime: float) -> Signal:
    """`base` with the terms of this header. A term that `base` has stays, unless its own keys were edited."""
    declared, marks = type_rules(snap, header.type), signal_files.marks(header)
    kept = {term for term, old in zip(marks, base.marks.split(), strict=False) if marks[term] == old}
    firm = (declared is not None and snap.configured) or len(kept) == len(marks)
    kind, met = declared or Type(), base.met or snap.now
    to = base.to if "to" in kept else recipients(snap, header, base.path)
    priority = base.priority if "priority" in kept else header.priority or kind.priority or "normal"
    created = base.created
    if not base.met or (header.created and "created" not in kept):
        created = _created(snap, header.created, min(round(mtime, 3), snap.now))
    start = header.not_before.start(snap.zone, created) if header.not_before else created
    start = base.start if "start" in kept else start
    sla = header.sla or kind.sla.get(priority) or times.When("duration", priorities.SLA[priority])
    due = base.due if "due" in kept else round(sla.end(snap.zone, start), 3)
    usual = (
        times.When("never")
        if FOUNDER in to
        else times.When("duration", max(7 * times.DAY, 3 * (due - start)))
    )
    expiry = header.expires or kind.expires or usual
    expires = None
    if "expires" in kept:
        expires = base.expires
    elif expiry.kind != "never" and snap.configured and (firm or header.expires):
        expires = round(expiry.end(snap.zone, start if header.created else max(start, met)), 3)
    if header.not_before and expires is not None and expires <= start and "expires" not in kept:
        message = "expires before its not_before, so nobody would see it. Make the expiry later."
        raise OrgosError(message, base.path, header.lines.get("not_before"))
    if "status" not in kept:
        base = base._replace(status=header.status, done_by=_done_by(snap, header, to, base.path))
    return base._replace(
        marks=" ".join(marks.values()) if firm else "",
        type=header.type,
        priority=priority,
        title=header.title,
        sender=header.sender,
        to=to,
        met=met,
        created=created,
        start=start,
        due=due,
        expires=expires,
        wake=kind.wake if header.wake is None else header.wake,
        key=header.key,
        cause=header.cause,
        thread=header.thread,
        hops=max(header.hops, base.hops),
    )


def recipients(snap: Snapshot, header: Header, path: str = "") -> tuple[str, ...]:
    """Those named, else the type's, else the triage role."""
    declared, line = type_rules(snap, header.type), header.lines.get("to") or header.lines.get("")
    if header.to:
        names, source = header.to, "to"
    elif declared is None or not (declared.to or snap.configured):
        broken = signal_files.TYPES if declared is None else settings.PATH
        raise OrgosError(
            f"has no 'to', and {broken} cannot be read. Mend that file, or add 'to'.", path, line
        )
    elif declared.to:
        names, source = declared.to, f"'to' of {header.type} in {signal_files.TYPES}"
    elif snap.settings.triage:
        names, source = (snap.settings.triage,), f"'triage' in {settings.PATH}"
    else:
        example = next(iter(snap.team.roles), FOUNDER)
        remedy = f"Add 'to: {example}' to its header" if path else f"Name one, as in --to {example}"
        raise OrgosError(
            f"no recipient. {remedy}, or give the type a 'to' in {signal_files.TYPES}.", path, line
        )
    try:
        return snap.team.recipients(names)
    except OrgosError as error:
        raise OrgosError(f"{source}: {error}", path, line) from None


def _created(snap: Snapshot, written: times.When | None, modified: float) -> float:
    if written is None:
        return modified
    start = written.start(snap.zone)
    return (
        modified if written.kind == "date" and start <= modified < written.end(snap.zone) else round(start, 3)
    )


def _done_by(snap: Snapshot, header: Header, to: tuple[str, ...], path: str) -> tuple[str, ...]:
    try:
        named = set(snap.team.recipients(header.done_by))
    except OrgosError as error:
        raise OrgosError(f"done_by: {error}", path, header.lines.get("done_by")) from None
    heirs = {share: snap.team.follow(share) for share in to} if named else {}
    return tuple(share for share, heir in heirs.items() if named & {heir, *snap.team.members(heir)})
