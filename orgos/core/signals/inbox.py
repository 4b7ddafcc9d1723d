"""Questions about signals: what is pending, for whom, and what one says."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from operator import attrgetter
from typing import TypedDict

from orgos.core.signals import guessing, signal_files
from orgos.core.signals.lifecycle import SIGNALS, THREADS, Colour, Signal, State
from orgos.core.signals.reconcile import Reconciliation
from orgos.core.signals.signal_files import FOLDER, Header
from orgos.core.state.priorities import RANK
from orgos.core.state.snapshot import Snapshot
from orgos.files import header, text
from orgos.files.errors import OrgosError, Problem, nearest
from orgos.files.records import spellings

_MATCHES_SHOWN = 9  # of a prefix that starts several ids
_IDS_COMPARED = 2000  # in search of a near miss, which is slow


class NoteJson(TypedDict):
    what: str
    actor: str
    at: str | None
    text: str


# Written as a call, since `from` is a keyword.
SignalJson = TypedDict(
    "SignalJson",
    {
        "id": str,
        "type": str,
        "priority": str,
        "title": str,
        "from": str,
        "to": list[str],
        "waiting_on": list[str],
        "created": str | None,
        "due": str | None,
        "expires": str | None,
        "colour": Colour,
        "state": State,
        "path": str,
        "body": str,
        "wake": bool,
        "key": str | None,
        "cause": str | None,
        "hops": int,
        "notes": list[NoteJson],
    },
)


def pending(snap: Snapshot) -> list[Signal]:
    """Open and scheduled signals, in no order."""
    return list(snap.memo(_pending))


def all_open(snap: Snapshot) -> list[Signal]:
    """The open signals, in no order."""
    now = snap.now
    return [signal for signal in snap.memo(Reconciliation).signals.values() if signal.state(now) == "open"]


def overdue(snap: Snapshot) -> list[Signal]:
    """The open signals that are late, in no order. Get it with `snap.memo(overdue)`."""
    now = snap.now
    return [signal for signal in snap.memo(_pending) if signal.is_late(now) and signal.state(now) == "open"]


def open_for(snap: Snapshot, person: str) -> list[Signal]:
    """What a role or the founder can act on now, most urgent first."""
    reconciled = snap.memo(Reconciliation)
    own = set(shares(snap, person, snap.memo(_shares_in_use)))
    return by_urgency(
        signal
        for signal in reconciled.signals.values()
        if not own.isdisjoint(signal.to)  # implied by the next test, but far cheaper
        and not own.isdisjoint(signal.awake(snap.now))
        and signal.state(snap.now) == "open"
        and signal.path not in reconciled.unreadable
    )


def listing(snap: Snapshot, recipient: str | None = None, *, everything: bool = False) -> list[Signal]:
    """Open and scheduled signals, or every one there has been; for everyone or one recipient."""
    signals = _every_signal(snap) if everything else pending(snap)
    if not recipient:
        return by_urgency(signals)
    in_use = {share for signal in signals for share in signal.to}
    own = {share for name in snap.team.recipients([recipient]) for share in shares(snap, name, in_use)}
    if everything:
        return by_urgency(signal for signal in signals if not own.isdisjoint(signal.to))
    unreadable = unreadable_files(snap)
    return by_urgency(
        signal for signal in signals if not own.isdisjoint(signal.waiting) and signal.path not in unreadable
    )


def by_urgency(signals: Iterable[Signal]) -> list[Signal]:
    """By priority, and then by when they are due."""
    normal = RANK["normal"]
    return sorted(signals, key=lambda signal: (RANK.get(signal.priority, normal), signal.due, signal.id))


def most_urgent(signals: list[Signal], limit: int) -> list[Signal]:
    """The first few of `by_urgency`, without sorting thousands of a lower priority."""
    normal = RANK["normal"]
    ranks = [RANK.get(signal.priority, normal) for signal in signals]
    found: list[Signal] = []
    for wanted in sorted(set(ranks)):
        if len(found) >= limit:
            break
        of_rank = [signal for signal, rank in zip(signals, ranks, strict=True) if rank == wanted]
        found += sorted(of_rank, key=attrgetter("due", "id"))
    return found[:limit]


def shares(snap: Snapshot, person: str, among: Iterable[str]) -> tuple[str, ...]:
    """Those of a signal's shares that this role or the founder may consume."""
    team = snap.team
    return tuple(
        share for share in among if person in (team.follow(share), *team.members(team.follow(share)))
    )


def waiting_on(snap: Snapshot, signal: Signal) -> list[str]:
    """Who answers today for the shares that nobody has consumed."""
    return list(dict.fromkeys(map(snap.team.follow, signal.waiting)))


def with_key(snap: Snapshot, key: str) -> Signal | None:
    """The oldest pending signal that has this `key` in its header."""
    if not key:
        return None
    twins = (signal for signal in pending(snap) if signal.key == key)
    return min(twins, key=lambda signal: (signal.met, signal.id), default=None)


def get(snap: Snapshot, signal_id: str) -> Signal | None:
    """By its exact id, however long ago it ended."""
    return snap.memo(Reconciliation).signals.get(signal_id) or snap.ledger.get(SIGNALS, signal_id)


def find(snap: Snapshot, name: str) -> Signal:
    """By id, by the file's name or path, or by a unique prefix; what is pending comes before the archive."""
    stem = name.removeprefix(f"{FOLDER}/").removesuffix(".md")
    path = f"{FOLDER}/{stem}.md"
    namesake = get(snap, stem)
    is_bare_id = stem == name
    if namesake and namesake.end != "renamed" and is_bare_id:
        return namesake
    not_ended = [signal for signal in snap.memo(Reconciliation).signals.values() if not signal.end]
    if namesake:
        # A file's name means the signal in it now, which may be a later one, such as `a@2`.
        if in_file := next((signal for signal in not_ended if signal.path == path), None):
            return in_file
        if namesake.end != "renamed":
            return namesake
    if problem := unreadable_files(snap).get(path):
        raise OrgosError.from_problem(problem)
    return _find_by_prefix(snap, name, stem, [signal.id for signal in not_ended])


def thread(snap: Snapshot, signal: Signal) -> list[Signal]:
    """The signal that began the exchange and all that followed from it, oldest first."""
    first = signal.thread or signal.id
    followers = snap.ledger.get(THREADS, first) or ()
    ids = dict.fromkeys((first, *followers, signal.id))
    return [turn for signal_id in ids if (turn := get(snap, signal_id))]


def body(snap: Snapshot, signal: Signal) -> str:
    """Read from its file; empty where that is gone."""
    return _read_parts(snap, signal).body


def full_text(snap: Snapshot, signal: Signal) -> str:
    """For its recipient: the body, below any lines of the header that mean nothing to orgos, such as a link."""
    parts = _read_parts(snap, signal)
    known_keys = spellings(Header)
    entries = re.split(r"\n(?=\w)", parts.header.strip())  # each key with its indented lines
    others = [entry for entry in entries if _key_of(entry) not in known_keys]
    return "\n".join([*others, "", parts.body]).strip()


def as_json(snap: Snapshot, signal: Signal) -> SignalJson:
    return {
        "id": signal.id,
        "type": signal.type,
        "priority": signal.priority,
        "title": signal.title,
        "from": signal.sender,
        "to": list(dict.fromkeys(snap.team.find(share) or share for share in signal.to)),
        "waiting_on": waiting_on(snap, signal),
        "created": snap.iso(signal.created),
        "due": snap.iso(signal.due),
        "expires": snap.iso(signal.expires),
        "colour": signal.colour(snap.now),
        "state": signal.state(snap.now),
        "path": signal.archived or signal.path,
        "body": body(snap, signal),
        "wake": signal.wake,
        "key": signal.key or None,
        "cause": signal.cause or None,
        "hops": signal.hops,
        "notes": [
            NoteJson(what=note.what, actor=note.actor, at=snap.iso(note.at), text=note.text)
            for note in signal.notes
        ],
    }


def unreadable_files(snap: Snapshot) -> dict[str, Problem]:
    """The files that cannot be delivered, by path."""
    return snap.memo(Reconciliation).unreadable


def unreadable_for(snap: Snapshot, role: str) -> Iterator[Problem]:
    """The files that cannot be delivered and seem to be meant for this role."""
    reconciled = snap.memo(Reconciliation)
    if not reconciled.unreadable:
        return
    # A file may have been delivered before an edit broke it.
    waited_on = {signal.path: signal.waiting for signal in reconciled.signals.values()}
    for path, problem in sorted(reconciled.unreadable.items()):
        if shares(snap, role, [*waited_on.get(path, ()), *guessing.recipients(snap, path)]):
            yield problem


def _pending(snap: Snapshot) -> list[Signal]:
    signals = snap.memo(Reconciliation).signals.values()
    return [signal for signal in signals if signal.state(snap.now) in ("open", "scheduled")]


def _every_signal(snap: Snapshot) -> list[Signal]:
    by_id = snap.ledger.history(SIGNALS) | snap.memo(Reconciliation).signals
    return [signal for signal in by_id.values() if signal.end != "renamed"]


def _shares_in_use(snap: Snapshot) -> set[str]:
    # Thousands of signals have only a few lists of recipients between them.
    distinct_lists = {signal.to for signal in snap.memo(Reconciliation).signals.values()}
    return {share for to in distinct_lists for share in to}


def _find_by_prefix(snap: Snapshot, name: str, prefix: str, open_ids: list[str]) -> Signal:
    ids = [signal_id for signal_id in open_ids if signal_id.startswith(prefix)]
    if not ids:
        ids = snap.ledger.keys(SIGNALS, prefix)
    candidates = [get(snap, signal_id) for signal_id in ids[:_MATCHES_SHOWN]] if prefix else []
    matches = [signal for signal in candidates if signal and signal.end != "renamed"]
    if len(matches) == 1:
        return matches[0]
    if matches:
        listed = ", ".join(signal.id for signal in matches)
        raise OrgosError(f"'{name}' starts several ids: {listed}. Type more of it.")
    near = nearest(prefix, open_ids[:_IDS_COMPARED])
    hint = f" Did you mean {near}?" if near else ""
    raise OrgosError(f"no signal '{name}'.{hint} See: orgos signal list --all")


def _key_of(entry: str) -> str:
    return header.key(entry.partition(":")[0].partition("：")[0])


def _read_parts(snap: Snapshot, signal: Signal) -> header.Parts:
    path = signal.current_path
    with suppress(OrgosError):
        if path and signal.end != "withdrawn":
            file = signal_files.by_path(snap).get(path)
            # The folder's reader has checked where such a file's links lead, and doing so again is slow.
            is_checked = file and file.record
            content = text.read(snap.root, path) if is_checked else snap.docs.text(path, text.MIB)
            return header.split(content, path, spellings(Header))
    return header.Parts(header="", line=1, body="")
