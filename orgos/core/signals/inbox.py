"""Questions about signals: what is pending, for whom, and what one says."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import TypedDict

from orgos.core.signals import resolve, signal_files
from orgos.core.signals.lifecycle import SIGNALS, THREADS, Colour, Signal, State
from orgos.core.signals.reconcile import Reconciliation
from orgos.core.signals.signal_files import Header, type_name
from orgos.core.state.priorities import RANK
from orgos.core.state.snapshot import Snapshot
from orgos.files import header, text
from orgos.files.errors import OrgosError, Problem, nearest
from orgos.files.records import spellings


class NoteJson(TypedDict):
    what: str
    actor: str
    at: str | None
    text: str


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


def _pending(snap: Snapshot) -> list[Signal]:
    return [
        s for s in snap.memo(Reconciliation).signals.values() if s.state(snap.now) in ("open", "scheduled")
    ]


def open_for(snap: Snapshot, person: str) -> list[Signal]:
    """What a role or the founder can act on now, most urgent first."""
    mine, unread = _standing_for(snap, person), snap.memo(Reconciliation).unreadable
    return by_urgency(
        signal
        for signal in snap.memo(Reconciliation).signals.values()
        if not mine.isdisjoint(signal.to)
        and not mine.isdisjoint(signal.awake(snap.now))
        and signal.state(snap.now) == "open"
        and signal.path not in unread
    )


def listing(snap: Snapshot, recipient: str | None = None, *, everything: bool = False) -> list[Signal]:
    """Open and scheduled signals, or every one there has been; for everyone or one recipient."""
    survey = snap.memo(Reconciliation)
    found = list((snap.ledger.history(SIGNALS) | survey.signals).values()) if everything else pending(snap)
    if recipient:
        mine = {
            share for name in snap.team.recipients([recipient]) for share in _standing_for(snap, name, found)
        }
        found = [
            signal for signal in found if not mine.isdisjoint(signal.to if everything else signal.waiting)
        ]
        found = [signal for signal in found if everything or signal.path not in survey.unreadable]
    return by_urgency(signal for signal in found if signal.end != "renamed")


def by_urgency(signals: Iterable[Signal]) -> list[Signal]:
    return sorted(signals, key=lambda signal: (RANK.get(signal.priority, 2), signal.due, signal.id))


def shares(snap: Snapshot, person: str, among: Iterable[str]) -> tuple[str, ...]:
    """Those of a signal's shares that this role or the founder may consume."""
    team = snap.team
    return tuple(
        share for share in among if person in (team.follow(share), *team.members(team.follow(share)))
    )


def waiting_on(snap: Snapshot, signal: Signal) -> list[str]:
    return list(dict.fromkeys(map(snap.team.follow, signal.waiting)))


def with_key(snap: Snapshot, key: str) -> Signal | None:
    twins = (signal for signal in pending(snap) if signal.key == key) if key else ()
    return min(twins, key=lambda signal: (signal.met, signal.id), default=None)


def get(snap: Snapshot, key: str) -> Signal | None:
    return snap.memo(Reconciliation).signals.get(key) or snap.ledger.get(SIGNALS, key)


def find(snap: Snapshot, name: str) -> Signal:
    """By id, by the file's name or path, or by a unique prefix; what is pending comes before the archive."""
    survey, stem = snap.memo(Reconciliation), name.removeprefix("signals/").removesuffix(".md")
    now_there = [signal for signal in survey.signals.values() if not signal.end]
    if exact := get(snap, stem):
        by_path = (signal for signal in now_there if signal.path == f"signals/{stem}.md")
        if exact.end != "renamed" and stem == name:
            return exact
        if found := next(by_path, None if exact.end == "renamed" else exact):
            return found
    if problem := survey.unreadable.get(f"signals/{stem}.md"):
        raise OrgosError.from_problem(problem)
    keys = [signal.id for signal in now_there if signal.id.startswith(stem)] or snap.ledger.keys(
        SIGNALS, stem
    )
    matches = [signal for key in keys[:9] if stem and (signal := get(snap, key)) and signal.end != "renamed"]
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise OrgosError(f"'{name}' starts several ids: {', '.join(s.id for s in matches)}. Type more of it.")
    near = nearest(stem, (signal.id for signal in now_there[:2000]))
    raise OrgosError(
        f"no signal '{name}'.{f' Did you mean {near}?' if near else ''} See: orgos signal list --all"
    )


def thread(snap: Snapshot, signal: Signal) -> list[Signal]:
    """The signal that began the exchange and all that followed from it, oldest first."""
    first = signal.thread or signal.id
    keys = dict.fromkeys((first, *(snap.ledger.get(THREADS, first) or ()), signal.id))
    return [found for key in keys if (found := get(snap, key))]


def body(snap: Snapshot, signal: Signal) -> str:
    """Read from its file; empty where that is gone."""
    return _parts(snap, signal).body


def full_text(snap: Snapshot, signal: Signal) -> str:
    """For its recipient: the body, below any lines of the header that mean nothing to orgos, such as a link."""
    parts, known = _parts(snap, signal), spellings(Header)
    entries = re.split(r"\n(?=\w)", parts.header.strip())
    others = [entry for entry in entries if header.key(re.split("[:：]", entry)[0]) not in known]
    return "\n".join([*others, "", parts.body]).strip()


def _parts(snap: Snapshot, signal: Signal) -> header.Parts:
    path = signal.path if signal.archived is None else signal.archived
    with suppress(OrgosError):
        if path and signal.end != "withdrawn":
            file = signal_files.by_path(snap).get(path)
            vetted = file and file.record  # following its links again is slow
            content = text.read(snap.root, path) if vetted else snap.docs.text(path, text.MIB)
            return header.split(content, path, spellings(Header))
    return header.Parts("", 1, "")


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
    survey = snap.memo(Reconciliation)
    known = {signal.path: signal.waiting for signal in survey.signals.values()} if survey.unreadable else {}
    for path, problem in sorted(survey.unreadable.items()):
        named = list(known.get(path, ()))
        for name in _names_in(snap, path):
            with suppress(OrgosError):
                named += snap.team.recipients([name])
        if shares(snap, role, named):
            yield problem


def _names_in(snap: Snapshot, path: str) -> Iterator[str]:
    """A best guess at the recipients of a file that did not parse, whatever its encoding."""
    head = ""
    with suppress(OSError, OrgosError):
        snap.docs.confine(path)
        if (snap.root / path).is_file():
            with (snap.root / path).open(errors="ignore", encoding="utf-8") as file:
                head = file.read(4096).replace("\0", "")
    lists = re.findall(r"(?im)^\W*(?:to|recipients?)\W*?[:：](.*(?:\n\s*- .*)*)", head)
    yield from (name.strip("-*\"' \t") for names in lists for name in re.split(r"[,;，、\[\]\n#]", names))
    kind = re.search(r"(?im)^\W*(?:type|kind)\W+([\w-]+)", head)
    if not lists and kind and (declared := resolve.type_rules(snap, type_name(kind[1]))):
        yield from declared.to


def _standing_for(snap: Snapshot, person: str, signals: Iterable[Signal] | None = None) -> set[str]:
    everyone = {share for s in signals for share in s.to} if signals else snap.memo(_shares_in_use)
    return set(shares(snap, person, everyone))


def _shares_in_use(snap: Snapshot) -> set[str]:
    return {
        share for to in {signal.to for signal in snap.memo(Reconciliation).signals.values()} for share in to
    }
