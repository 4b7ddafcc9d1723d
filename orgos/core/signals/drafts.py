"""Signals that are yet to be written."""

from collections.abc import Mapping
from typing import NamedTuple, Protocol

from orgos.files import header, text
from orgos.files.errors import OrgosError

MAX_HOPS = 8  # follow-ups and forwards in a row, after which they are taken for a loop
_BODY_LIMIT = text.MIB - header.LIMIT  # bytes: its file has a header too


class Cause(Protocol):
    """The signal that a draft follows from. It stands for `lifecycle.Signal`, whose module imports this one."""

    @property
    def id(self) -> str: ...
    @property
    def thread(self) -> str: ...
    @property
    def hops(self) -> int: ...


class Draft(NamedTuple):
    """There are two ways to send one. `actions.send` writes it at once, under a random id.

    With a `cause` and a `rule` it can be among the `sends` of an event, and is then written exactly once.
    """

    # The names of these fields are keys in users' journals: never rename one.
    type: str = "message"
    to: tuple[str, ...] = ()
    title: str = ""
    body: str = ""
    priority: str = ""
    sender: str = ""
    sla: str = ""
    expires: str = ""
    not_before: str = ""
    wake: bool = False
    key: str = ""
    cause: str = ""  # the id of the signal, slot, decision or task that it follows from
    rule: str = ""  # tells apart the follow-ups of one cause
    thread: str = ""
    hops: int = 0
    goal: str = ""  # that it serves; only written into its header

    @property
    def id(self) -> str:
        """The same on every clone, and after every crash."""
        origin = "\n".join((self.cause, self.rule, self.type, *self.to))
        stem = text.slug(self.type) or "signal"
        return f"{stem}-{text.digest(origin)[:10]}"

    def after(self, signal: Cause, rule: str) -> "Draft":
        """This draft as a follow-up of `signal`."""
        return self._replace(
            cause=signal.id, rule=rule, thread=signal.thread or signal.id, hops=signal.hops + 1
        )

    def stored(self) -> dict[str, object]:
        """As the journal keeps it: its id, and the fields that are not empty."""
        assert self.cause, "a follow-up's id comes from its cause"
        if len(self.body.encode(errors="replace")) > _BODY_LIMIT:
            raise OrgosError(
                "the text is over the limit of 1 MiB for a signal. Put it in a file, and name that."
            )
        return {"id": self.id} | {name: value for name, value in self._asdict().items() if value}

    @classmethod
    def from_stored(cls, stored: Mapping[str, object]) -> "Draft":
        """Each value is converted to the type of its field's default. Unknown keys are passed over."""
        known = stored.keys() & cls._fields
        draft = cls(**{name: type(cls._field_defaults[name])(stored[name]) for name in known})
        return draft._replace(to=tuple(map(str, draft.to)))
