"""Signals and their types as people write them."""

import json
import re
import zlib
from typing import Annotated, Any, NamedTuple

from orgos.core.state.priorities import PRIORITIES, parse_priority
from orgos.core.state.snapshot import Snapshot
from orgos.files import text, times
from orgos.files.documents import Document
from orgos.files.errors import OrgosError
from orgos.files.records import Also, Deadline, Expiry, Source, Spelled, Time

FOLDER = "signals"
TYPES = "protocols/signals.yaml"
_CLOSING = dict.fromkeys(("done", "closed", "completed", "consumed"), "done") | dict.fromkeys(
    ("cancelled", "canceled"), "cancelled"
)


def type_name(written: str) -> str:
    return text.one_line("-".join(written.casefold().replace("_", " ").split()), 60)


def _sla_by_priority(value: Any) -> dict[str, times.When]:
    table = value if isinstance(value, dict) else dict.fromkeys(PRIORITIES, value)
    if not all(isinstance(sla, str) for sla in table.values()):
        raise ValueError("is not an SLA. Write it like 24h, or {high: 24h, normal: 72h}.")
    return {parse_priority(priority): times.parse_deadline(sla) for priority, sla in table.items() if sla}


Priority = Annotated[str, Spelled(parse_priority), Also("urgency")]
TypeName = Annotated[str, Spelled(type_name)]
Recipients = Annotated[tuple[str, ...], Also("recipient", "recipients")]
_Expires = Annotated[Expiry | None, Also("expiry", "expires_at", "ttl")]


class Header(NamedTuple):
    type: Annotated[TypeName, Also("kind")] = "message"
    to: Recipients = ()
    cc: Annotated[tuple[str, ...], Also("bcc")] = ()  # read only to say that it is not delivered
    priority: Priority = ""
    sender: Annotated[str, Also("from")] = ""
    title: Annotated[str, Also("subject")] = ""
    created: Annotated[Time | None, Also("date", "created_at")] = None
    not_before: Deadline | None = None
    sla: Annotated[Deadline | None, Also("due", "deadline", "sla_deadline")] = None
    expires: _Expires = None
    status: Annotated[str, Spelled(lambda word: _CLOSING.get(word.casefold(), ""))] = ""
    done_by: tuple[str, ...] = ()
    wake: bool | None = None
    key: str = ""
    cause: str = ""
    thread: str = ""
    hops: int = 0
    lines: dict[str, int] = {}


class Written(NamedTuple):
    """What is cached of a file. So that a large inbox stays cheap the body is not, and the header stays packed."""

    packed: str
    size: int  # of the body, in tokens

    @property
    def header(self) -> Header:
        values: dict[str, Any] = {}
        for name, value in json.loads(self.packed).items():
            listed = times.When._make if name in ("created", "not_before", "sla", "expires") else tuple
            values[name] = listed(value) if isinstance(value, list) else value
        return Header(**values)


class Type(NamedTuple):
    description: str = ""
    to: Recipients = ()
    priority: Priority = ""
    sla: Annotated[
        dict[str, times.When], Spelled(_sla_by_priority, shaped=True), Also("due", "deadline")
    ] = {}
    expires: _Expires = None
    then: tuple[TypeName, ...] = ()
    escalate_to: tuple[str, ...] = ()
    wake: bool = False
    lines: dict[str, int] = {}


class Types(NamedTuple):
    types: dict[str, Type | None] = {}

    def named(self, name: str) -> Type | None:
        """The type's rules: none if it is not declared, and None if its entry cannot be read."""
        return next((rules for written, rules in self.types.items() if type_name(written) == name), Type())


def by_path(snap: Snapshot) -> dict[str, Document[Written]]:
    """The files in `signals/`. A transaction that adds or moves one keeps this up to date."""
    return snap.once(read_folder)


def read_folder(snap: Snapshot) -> dict[str, Document[Written]]:
    return snap.docs.folder(FOLDER, Written, read, deep=False, skip="archive")


def types(snap: Snapshot) -> Document[Types]:
    return snap.once(_read_types)


def declared_types(snap: Snapshot) -> dict[str, Type | None]:
    """By name as written. None for an entry that cannot be read, and none at all for such a file."""
    written = types(snap).record
    return written.types if written else {}


def _read_types(snap: Snapshot) -> Document[Types]:
    return snap.docs.file(TYPES, Types)


def read(source: Source) -> Written:
    if not source.text.strip():
        raise OrgosError("is empty. Write 'to: ROLE' and a message in it, or delete it.")
    header = source.header(Header, mail=True)
    if header.cc:
        source.report("warning", "no copy is delivered. Name every recipient in 'to'.", header.lines["cc"])
    opening = text.printable(source.body[:4000])
    if not header.to and (stray := re.search(r"(?im)^[-*_ ]*to[*_ ]*:[^\n]*", opening[:1000])):
        message = f"'{text.one_line(stray[0], 40)}' is below other text, so it is not read. Move the keys to the top."
        source.report("warning", message, source.text.count("\n", 0, max(source.text.find(stray[0]), 0)) + 1)
    first = re.search(r"(?m)^(?!\s*(?:<!--|```|[-=*_]{3,}\s*$))[^\S\n]*(?:#+\s)?\s*(\S.*)", opening)
    title = header.title or (first[1].rstrip("# ") if first else header.type)
    blamed = {key: line for key, line in header.lines.items() if key in ("", "to", "done_by", "not_before")}
    tidy = header._replace(
        lines=blamed, title=text.one_line(title, 200), sender=text.one_line(header.sender, 80)
    )
    given = {name: value for name, value in tidy._asdict().items() if value != Header._field_defaults[name]}
    return Written(json.dumps(given, separators=(",", ":")), text.tokens(text.quoted(source.body)))


def marks(header: Header) -> dict[str, str]:
    """For each term of a signal, a mark of the keys that it comes from. A term stands until its mark changes."""
    to, priority = header.to or header.type, header.priority or header.type
    start = header.created, header.not_before
    due = start, header.sla or (header.type, priority)
    groups = {
        "to": to,
        "priority": priority,
        "created": header.created,
        "start": start,
        "due": due,
        "expires": (start, header.expires or (header.type, due, to)),
        "status": (header.status, header.done_by),
    }
    return {
        term: f"{zlib.crc32(_spell(keys).encode(errors='replace')) & 0xFFFFFF:06x}"
        for term, keys in groups.items()
    }


def _spell(keys: object) -> str:
    """The same for the same keys in every version, since marks are journalled."""
    if isinstance(keys, tuple):
        return f"({' '.join(map(_spell, keys))})"
    return f"{keys:.3f}" if isinstance(keys, int | float) else str(keys or "")
