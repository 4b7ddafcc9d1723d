"""Signals that are yet to be written, and the ledger of those that are owed."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from orgos.core.signals.lifecycle import MET, Signal
from orgos.files import text
from orgos.files.errors import OrgosError
from orgos.files.journal import Event
from orgos.files.ledger import Topic

MAX_HOPS = 8


class Draft(NamedTuple):
    """Pass it to `mail.send`, or with a `cause` and `rule` as the `sends` of an event, to go exactly once."""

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

    @property
    def id(self) -> str:
        """The same on every clone, and after every crash."""
        origin = "\n".join((self.cause, self.rule, self.type, *self.to))
        return f"{text.slug(self.type) or 'signal'}-{text.digest(origin)[:10]}"

    def after(self, signal: Signal, rule: str) -> "Draft":
        """This draft as a follow-up of `signal`."""
        return self._replace(
            cause=signal.id, rule=rule, thread=signal.thread or signal.id, hops=signal.hops + 1
        )

    def stored(self) -> dict[str, Any]:
        assert self.cause, "a follow-up's id comes from its cause"
        if len(self.body.encode(errors="replace")) > text.MIB - 65536:
            raise OrgosError(
                "the text is over the limit of 1 MiB for a signal. Put it in a file, and name that."
            )
        return {"id": self.id} | {name: value for name, value in self._asdict().items() if value}


class Owed(NamedTuple):
    draft: Draft | None  # None once it has been met
    at: float = 0


def _keys(event: Event) -> Iterator[str]:
    yield from (draft["id"] for draft in event.data.get("sends", ()))
    if event.name == "signal.skipped" or (event.name in MET and "cause" in event.data):
        yield event.data["signal"]


def _fold(owed: Owed | None, event: Event, key: str) -> Owed | None:
    stored = next((draft for draft in event.data.get("sends", ()) if draft["id"] == key), None)
    if stored is None:
        return Owed(None)
    if key != text.slug(key, 80):
        raise ValueError(key)  # it names a file
    known = stored.keys() & Draft._fields
    draft = Draft(**{name: type(Draft._field_defaults[name])(stored[name]) for name in known})
    return owed or Owed(draft._replace(to=tuple(map(str, draft.to))), event.at)


OWED = Topic("owed", (*MET, "signal.skipped"), _keys, _fold, lambda owed: owed.draft is not None, "sends")
