"""The `inbound` of company.yaml, and what `orgos check` says of it."""

import re
from collections.abc import Iterator
from typing import Annotated, Any, NamedTuple

from orgos.core.signals import resolve
from orgos.core.signals.signal_files import Header, Priority, Recipients, TypeName
from orgos.core.state import settings
from orgos.core.state.roles import NAMES_ROLE
from orgos.core.state.snapshot import Snapshot
from orgos.files import header
from orgos.files.errors import OrgosError, Problem
from orgos.files.records import Also, Spelled

_VARIABLE_KEYS = ("secret_env", "token_env")
# A signal of one of these types reads as the word of the founder, a colleague or orgos.
_OWN_TYPES = ("verdict", "reply", "escalation", "brake", "conclusion")
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,39}")


def _parse_variable(written: str) -> str:
    # Capitals only, so that a secret which is pasted here is not taken for a name, and printed as one.
    match = re.fullmatch(r"\$?\{?([A-Z_][A-Z0-9_]{0,63})\}?", written)
    if not match:
        raise ValueError("takes the name of an environment variable, like FORM_SECRET, and not the secret.")
    return match[1]


def _parse_header_name(written: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9-]{1,64}", written):
        raise ValueError("is not the name of an HTTP header. Write it like X-Signature.")
    return written.lower()


class Hook(NamedTuple):
    type: TypeName
    secret_env: Annotated[str, Spelled(_parse_variable), Also(*_VARIABLE_KEYS)]
    to: Annotated[Recipients, NAMES_ROLE] = ()
    priority: Priority = ""
    per_hour: int = 60
    signature_header: Annotated[str, Spelled(_parse_header_name)] = ""
    lines: dict[str, int] = {}

    def validate(self) -> None:
        if self.type in _OWN_TYPES:
            raise ValueError(f"'{self.type}' is a type of orgos's own. Choose another, such as 'lead'.")
        if self.per_hour < 1:
            raise ValueError("'per_hour' would let nothing in. Write 1 or more, or remove the hook.")


class Keys(NamedTuple):
    inbound: dict[str, Hook | None] = {}


class _UncheckedKeys(NamedTuple):
    """`inbound` just as it is written, mistakes included."""

    inbound: Any = None


def written(snap: Snapshot) -> dict[str, Hook | None] | None:
    """The hooks by name, with None for each that cannot be read. None if the whole file cannot."""
    keys = snap.config(Keys).record
    return keys.inbound if keys and snap.configured else None


def usable(snap: Snapshot) -> dict[str, Hook]:
    return {name: hook for name, hook in (written(snap) or {}).items() if hook}


def problems(snap: Snapshot) -> Iterator[Problem]:
    yield from snap.config(Keys).problems
    for name, hook in usable(snap).items():
        if mistake := _find_mistake(snap, name, hook):
            yield Problem(settings.PATH, hook.lines.get(""), "error", f"inbound: {name}: {mistake}")
        elif meant := resolve.mistyped(snap, hook.type):
            message = f"inbound: {name}: the type '{hook.type}' is not declared. Did you mean '{meant}'?"
            yield Problem(settings.PATH, hook.lines.get("type"), "warning", message)


def secret_variables(snap: Snapshot) -> Iterator[str]:
    """The variables to keep from agents. That of a hook with a mistake in it counts too."""
    section = (snap.config(_UncheckedKeys).record or _UncheckedKeys()).inbound or ()
    entries = section.values() if isinstance(section, dict) else section
    wanted = set(map(header.key, _VARIABLE_KEYS))
    for entry in entries:
        if isinstance(entry, dict):
            yield from (str(value).strip("${}") for key, value in entry.items() if header.key(key) in wanted)


def _find_mistake(snap: Snapshot, name: str, hook: Hook) -> str:
    if not _NAME.fullmatch(name):
        return "its name is part of a URL. Use up to 40 letters, digits, - and _."
    if not (hook.to or snap.settings.triage or _type_has_recipient(snap, hook)):
        return "nobody gets its signals. Add 'to: ROLE' to it."
    try:
        resolve.recipients(snap, Header(type=hook.type, to=hook.to))
    except OrgosError as error:
        return str(error)
    return ""


def _type_has_recipient(snap: Snapshot, hook: Hook) -> bool:
    rules = resolve.type_rules(snap, hook.type)
    return rules is None or bool(rules.to)  # a file that cannot be read has an error of its own
