"""From a signal's header to its terms: who gets it, when it is due and when it expires.

The journal keeps a *mark* for each term: a checksum of the keys that it came from. When the file is edited, only the
terms whose marks have changed are resolved again. So mending a typo in the body undoes no forward or snooze.
"""

import zlib
from typing import NamedTuple

from orgos.core.signals import signal_files
from orgos.core.signals.lifecycle import Signal
from orgos.core.signals.signal_files import Header, Type
from orgos.core.state import priorities, settings
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot
from orgos.files import times
from orgos.files.errors import OrgosError, nearest
from orgos.files.times import When

MIN_LIFETIME = 7 * times.DAY
SLAS_BEFORE_EXPIRY = 3


class _Marks(NamedTuple):
    """For each term of a signal, a checksum of the keys that it comes from."""

    # The journal stores these by position: never reorder them.
    to: str
    priority: str
    created: str
    start: str
    due: str
    expires: str
    status: str


def type_rules(snap: Snapshot, kind: str) -> Type | None:
    """What signals.yaml says of a type, or None while that cannot be read."""
    written = signal_files.types(snap).record
    return written.named(kind) if written else None


def mistyped(snap: Snapshot, kind: str) -> str | None:
    """The declared type that this undeclared one is a near miss of."""
    declared = set(map(signal_files.type_name, signal_files.declared_types(snap)))
    return None if kind in declared else nearest(kind, declared, cutoff=0.75)


def resolve_signal(snap: Snapshot, known: Signal, header: Header, mtime: float) -> Signal:
    """`known` with the terms of this header. Pass a blank signal for a new file. `mtime` is the file's."""
    return _Terms(snap, known, header).resolve(mtime)


def default_expiry(snap: Snapshot, header: Header, to: tuple[str, ...], sla_seconds: float) -> When:
    """What waits on the founder never expires, since nobody else can take it over. Nor does what they ask."""
    is_founders_word = header.type in ("request", "reply") and snap.team.find(header.sender) == FOUNDER
    if FOUNDER in to or is_founders_word:
        return When("never")
    return When("duration", max(MIN_LIFETIME, SLAS_BEFORE_EXPIRY * sla_seconds))


class _Terms:
    """Each term stays as it is known if its keys are unedited. Else the header, the type or a default gives it."""

    def __init__(self, snap: Snapshot, known: Signal, header: Header) -> None:
        self._snap = snap
        self._known = known
        self._header = header
        declared = type_rules(snap, header.type)
        self._rules = declared or Type()
        self._marks = _marks(header)
        compared = zip(_Marks._fields, self._marks, known.marks.split(), strict=False)
        self._unedited = {term for term, new, old in compared if new == old}
        # Terms that were guessed while a configuration file could not be read are resolved again later.
        is_readable = declared is not None and snap.configured
        self._is_final = is_readable or len(self._unedited) == len(self._marks)

    def resolve(self, mtime: float) -> Signal:
        known = self._known
        header = self._header
        to = known.to if "to" in self._unedited else recipients(self._snap, header, known.path)
        priority = self._priority()
        met = known.met or self._snap.now
        created = self._created(mtime)
        start = self._start(created)
        due = self._due(priority, start)
        expires = self._expires(to, met=met, start=start, due=due)
        if "status" not in self._unedited:
            known = known._replace(status=header.status, done_by=self._done_by(to))
        return known._replace(
            marks=" ".join(self._marks) if self._is_final else "",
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
            wake=self._rules.wake if header.wake is None else header.wake,
            key=header.key,
            cause=header.cause,
            thread=header.thread,
            hops=max(header.hops, known.hops),
        )

    def _priority(self) -> str:
        if "priority" in self._unedited:
            return self._known.priority
        return self._header.priority or self._rules.priority or "normal"

    def _created(self, mtime: float) -> float:
        written = self._header.created
        if self._known.met and (not written or "created" in self._unedited):
            return self._known.created
        modified = min(times.to_millisecond(mtime), self._snap.now)
        if written is None:
            return modified
        zone = self._snap.zone
        # A bare date says less than a file that was saved on that day.
        if written.kind == "date" and written.start(zone) <= modified < written.end(zone):
            return modified
        return times.to_millisecond(written.start(zone))

    def _start(self, created: float) -> float:
        if "start" in self._unedited:
            return self._known.start
        if self._header.not_before:
            return self._header.not_before.start(self._snap.zone, created)
        return created

    def _due(self, priority: str, start: float) -> float:
        if "due" in self._unedited:
            return self._known.due
        sla = self._header.sla or self._rules.sla.get(priority) or When("duration", priorities.SLA[priority])
        return times.to_millisecond(sla.end(self._snap.zone, start))

    def _expires(self, to: tuple[str, ...], *, met: float, start: float, due: float) -> float | None:
        if "expires" in self._unedited:
            return self._known.expires
        header = self._header
        expiry = header.expires or self._rules.expires or default_expiry(self._snap, header, to, due - start)
        # Nothing expires on a guess.
        is_certain = self._snap.configured and (self._is_final or header.expires)
        if expiry.kind == "never" or not is_certain:
            return None
        # An old file that gives no date is not expired on arrival.
        counted_from = start if header.created else max(start, met)
        expires = times.to_millisecond(expiry.end(self._snap.zone, counted_from))
        if header.not_before and expires <= start:
            message = "expires before its not_before, so nobody would see it. Make the expiry later."
            raise OrgosError(message, self._known.path, header.lines.get("not_before"))
        return expires

    def _done_by(self, to: tuple[str, ...]) -> tuple[str, ...]:
        """The shares that those named under `done_by` answer for."""
        team = self._snap.team
        try:
            named = set(team.recipients(self._header.done_by))
        except OrgosError as error:
            line = self._header.lines.get("done_by")
            raise OrgosError(f"done_by: {error}", self._known.path, line) from None
        if not named:
            return ()
        holders = {share: team.follow(share) for share in to}
        return tuple(share for share, holder in holders.items() if named & {holder, *team.members(holder)})


def recipients(snap: Snapshot, header: Header, path: str = "") -> tuple[str, ...]:
    """The ids of those that the header names, else of the type's recipients, else of the triage role."""
    line = header.lines.get("to") or header.lines.get("")  # or else the header's first
    names, source = _recipients_as_written(snap, header, path, line)
    try:
        return snap.team.recipients(names)
    except OrgosError as error:
        raise OrgosError(f"{source}: {error}", path, line) from None


def _recipients_as_written(
    snap: Snapshot, header: Header, path: str, line: int | None
) -> tuple[tuple[str, ...], str]:
    """The names, and the key that they come from."""
    if header.to:
        return header.to, "to"
    rules = type_rules(snap, header.type)
    if rules and rules.to:
        return rules.to, f"'to' of {header.type} in {signal_files.TYPES}"
    if rules is None or not snap.configured:
        broken = signal_files.TYPES if rules is None else settings.PATH
        message = f"has no 'to', and {broken} cannot be read. Mend that file, or add 'to'."
        raise OrgosError(message, path, line)
    if snap.settings.triage:
        return (snap.settings.triage,), f"'triage' in {settings.PATH}"
    example = next(iter(snap.team.roles), FOUNDER)
    remedy = f"Add 'to: {example}' to its header" if path else f"Name one, as in --to {example}"
    raise OrgosError(f"no recipient. {remedy}, or give the type a 'to' in {signal_files.TYPES}.", path, line)


def _marks(header: Header) -> _Marks:
    # Where a key is absent, its term comes from the type, and so changes with it.
    to = header.to or header.type
    priority = header.priority or header.type
    start = (header.created, header.not_before)
    due = (start, header.sla or (header.type, priority))
    expires = (start, header.expires or (header.type, due, to))
    return _Marks(
        to=_mark(to),
        priority=_mark(priority),
        created=_mark(header.created),
        start=_mark(start),
        due=_mark(due),
        expires=_mark(expires),
        status=_mark((header.status, header.done_by)),
    )


def _mark(keys: object) -> str:
    checksum = zlib.crc32(_as_text(keys).encode(errors="replace"))
    return f"{checksum & 0xFFFFFF:06x}"  # its last six hex digits


def _as_text(keys: object) -> str:
    """Unlike `repr`, the same for the same keys in every version, since marks are journalled."""
    if isinstance(keys, tuple):
        return f"({' '.join(map(_as_text, keys))})"
    if isinstance(keys, int | float):
        return f"{keys:.3f}"
    return str(keys or "")
