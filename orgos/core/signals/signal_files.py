"""Signals and their types as people write them."""

import json
import re
from typing import Annotated, Any, NamedTuple

from orgos.core.state.priorities import PRIORITIES, parse_priority
from orgos.core.state.roles import NAMES_ROLE
from orgos.core.state.snapshot import Snapshot
from orgos.files import text, times
from orgos.files.documents import Document
from orgos.files.errors import OrgosError
from orgos.files.header import fields_below
from orgos.files.header import key as key_of
from orgos.files.records import Also, Deadline, Expiry, Prose, Source, Spelled, Time, convert, spellings

FOLDER = "signals"
TYPES = "protocols/signals.yaml"
TITLE_LENGTH = 200
_OPENING_LENGTH = 4000  # characters of the body in which a title is looked for
_STRAY_KEY_REACH = 1000  # characters of the body in which a misplaced `to` is looked for
_STATUSES = {
    "done": "done",
    "closed": "done",
    "completed": "done",
    "consumed": "done",
    "cancelled": "cancelled",
    "canceled": "cancelled",
}
# Those that change what becomes of a signal, and so get a warning where they stand below the header.
_KEYS_ACTED_ON = ("type", "priority", "not_before", "sla", "expires", "status", "wake")
_TIME_KEYS = ("created", "not_before", "sla", "expires")
_KEYS_BLAMED_LATER = ("", "to", "done_by", "not_before")  # resolving a signal may need to name their lines
# The first line that is no comment, fence or rule, without a heading's marks.
_FIRST_LINE = r"(?m)^(?!\s*(?:<!--|```|[-=*_]{3,}\s*$))[^\S\n]*(?:#+\s)?\s*(\S.*)"
# A plain header ends at its last key of `Header`, so a `goal: ID` below that opens the body. It is no title.
_GOAL_LINE = r"(?i)\A\W*goal\W*[:：][* ]*\S+[^\S\n]*\n"


def type_name(written: str) -> str:
    """One spelling for `pipeline-done`, `Pipeline done` and `pipeline_done`."""
    return text.one_line("-".join(written.casefold().replace("_", " ").split()), limit=60)


def _parse_status(word: str) -> str:
    """Any word that does not close a signal, such as `open`, is no status."""
    return _STATUSES.get(word.casefold(), "")


def _sla_by_priority(value: Any) -> dict[str, times.When]:
    """One SLA for every priority, or a table of them."""
    table = value if isinstance(value, dict) else dict.fromkeys(PRIORITIES, value)
    if not all(isinstance(sla, str) for sla in table.values()):
        raise ValueError("is not an SLA. Write it like 24h, or {high: 24h, normal: 72h}.")
    return {parse_priority(priority): times.parse_deadline(sla) for priority, sla in table.items() if sla}


Priority = Annotated[str, Spelled(parse_priority), Also("urgency")]
TypeName = Annotated[str, Spelled(type_name)]
Recipients = Annotated[tuple[str, ...], Also("recipient", "recipients")]
_Expires = Annotated[Expiry | None, Also("expiry", "expires_at", "ttl")]


class Header(NamedTuple):
    """The keys of a signal's file, as written. `resolve.py` makes terms of them."""

    type: Annotated[TypeName, Also("kind")] = "message"
    to: Recipients = ()
    cc: Annotated[tuple[str, ...], Also("bcc")] = ()  # read only to say that it is not delivered
    priority: Priority = ""
    sender: Annotated[Prose, Also("from")] = ""
    title: Annotated[Prose, Also("subject")] = ""
    created: Annotated[Time | None, Also("date", "created_at")] = None
    not_before: Deadline | None = None
    sla: Annotated[Deadline | None, Also("due", "deadline", "sla_deadline")] = None
    expires: _Expires = None
    status: Annotated[str, Spelled(_parse_status)] = ""
    done_by: tuple[str, ...] = ()
    wake: bool | None = None
    key: Prose = ""
    cause: str = ""
    thread: str = ""
    hops: int = 0
    lines: dict[str, int] = {}


class Written(NamedTuple):
    """What is cached of a file. So that a large inbox stays cheap the body is not, and the header stays packed."""

    packed: str  # the header's keys that are not at their defaults, as JSON
    size: int  # of the body, in tokens

    @property
    def header(self) -> Header:
        fields = json.loads(self.packed)
        for name, value in fields.items():
            if isinstance(value, list):  # JSON has made a list of each tuple
                fields[name] = times.When._make(value) if name in _TIME_KEYS else tuple(value)
        return Header(**fields)


class Type(NamedTuple):
    """The rules of one type, in signals.yaml."""

    description: str = ""
    to: Annotated[Recipients, NAMES_ROLE] = ()
    priority: Priority = ""
    sla: Annotated[
        dict[str, times.When], Spelled(_sla_by_priority, shaped=True), Also("due", "deadline")
    ] = {}
    expires: _Expires = None
    then: tuple[TypeName, ...] = ()
    escalate_to: Annotated[tuple[str, ...], NAMES_ROLE] = ()
    wake: bool = False
    lines: dict[str, int] = {}


class Types(NamedTuple):
    types: dict[str, Type | None] = {}

    def named(self, name: str) -> Type | None:
        """The type's rules: the defaults if it is not declared, and None if its entry cannot be read."""
        return next((rules for written, rules in self.types.items() if type_name(written) == name), Type())


def by_path(snap: Snapshot) -> dict[str, Document[Written]]:
    """The files in `signals/`. A transaction that adds or moves one keeps this up to date."""
    return snap.once(read_folder)


def read_folder(snap: Snapshot) -> dict[str, Document[Written]]:
    """Use `by_path`, which lists the folder once. This is public for `snap.assume`."""
    return snap.docs.folder(FOLDER, Written, read, deep=False, skip="archive")


def types(snap: Snapshot) -> Document[Types]:
    return snap.once(_read_types)


def declared_types(snap: Snapshot) -> dict[str, Type | None]:
    """By name as written. An entry that cannot be read is None. While the file cannot be, there are no entries."""
    written = types(snap).record
    return written.types if written else {}


def _read_types(snap: Snapshot) -> Document[Types]:
    return snap.docs.file(TYPES, Types)


def read(source: Source) -> Written:
    """One signal's file, with a warning for each line that looks like a key and is not read as one."""
    if not source.text.strip():
        raise OrgosError("is empty. Write 'to: ROLE' and a message in it, or delete it.")
    header = source.header(Header, mail=True)
    opening = text.printable(source.body[:_OPENING_LENGTH])
    if header.cc:
        source.report("warning", "no copy is delivered. Name every recipient in 'to'.", header.lines["cc"])
    if not header.to:
        _report_stray_recipient(source, opening)
    if not header.cause:  # a follow-up only quotes its body
        _report_stray_keys(source, header)
    header = header._replace(
        title=text.one_line(header.title or _title_in(opening, header.type), TITLE_LENGTH),
        sender=text.one_line(header.sender, limit=80),
        lines={key: line for key, line in header.lines.items() if key in _KEYS_BLAMED_LATER},
    )
    return Written(packed=_pack(header), size=text.tokens(text.quoted(source.body)))


def _report_stray_recipient(source: Source, opening: str) -> None:
    if stray := re.search(r"(?im)^[-*_ ]*to[*_ ]*:[^\n]*", opening[:_STRAY_KEY_REACH]):
        shown = text.one_line(stray[0], limit=40)
        line = source.text.count("\n", 0, max(source.text.find(stray[0]), 0)) + 1
        message = f"'{shown}' is below other text, so it is not read. Move the keys to the top."
        source.report("warning", message, line)


def _report_stray_keys(source: Source, header: Header) -> None:
    """Such as a `Priority: critical` that a blank line has cut off from the header."""
    for field in fields_below(source.text, source.body):
        meant = spellings(Header).get(key_of(field.name), "")
        if meant == "status" and header.sender:
            continue  # they are reporting on their own work
        if meant in _KEYS_ACTED_ON and meant not in header.lines and _would_count(meant, field.value):
            shown = text.one_line(f"{field.name}: {field.value}", limit=40)
            message = f"'{shown}' is below the header, so it is not read. Move it up to the other keys."
            source.report("warning", message, field.line)


def _would_count(key: str, value: str) -> bool:
    """Whether the value would have an effect in the header. `Status: all is well` would not: it is prose."""
    try:
        return bool(convert(Header.__annotations__[key], value, key))
    except OrgosError:
        return False


def _title_in(opening: str, default: str) -> str:
    first_line = re.search(_FIRST_LINE, re.sub(_GOAL_LINE, "", opening))
    return first_line[1].rstrip("# ") if first_line else default


def _pack(header: Header) -> str:
    defaults = Header._field_defaults
    written = {name: value for name, value in header._asdict().items() if value != defaults[name]}
    return json.dumps(written, separators=(",", ":"))
