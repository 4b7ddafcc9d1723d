"""How full each role's context is, and the conversation that a role with `resume` goes on with."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from orgos.core.company import Company
from orgos.core.state.snapshot import Snapshot
from orgos.files import text, write
from orgos.files.errors import OrgosError
from orgos.files.journal import Line
from orgos.files.ledger import UntypedTopic

ORANGE, RED = 0.6, 0.8
SAVE_NOTES = (
    "This conversation is about to be reset, and you will remember nothing of it. Start no new work. "
    "Write down now what you will need: what is unfinished, what you decided and why, what you learned."
)


class Gauge(NamedTuple):
    """`fill` is None where it is unknown, and after a reset."""

    fill: float | None
    at: float
    resumed: bool = False  # the next run goes on with this conversation

    @property
    def colour(self) -> str | None:
        return colour(self.fill)


class Conversation(NamedTuple):
    """Only the machine that had it can resume it, so it is kept in `.orgos/`."""

    kind: str
    reset: str  # the reset that it began after; a later one ends it
    session: str | None = None
    tokens: tuple[int, ...] = (0, 0, 0, 0)  # so far, for a CLI that reports running totals
    cost_usd: float = 0


def colour(fill: float | None) -> str | None:
    return None if fill is None else "green" if fill < ORANGE else "orange" if fill <= RED else "red"


def gauges(snap: Snapshot) -> dict[str, Gauge]:
    """By role, from its last run or from the last look at its OpenClaw conversation."""
    return {role: gauge for role, gauge in snap.ledger.live(_GAUGES).items() if role in snap.team.roles}


def status(snap: Snapshot) -> Iterator[str]:
    """A line for `orgos status` where conversations that go on are filling up."""
    full = [
        f"{role} {gauge.fill:.0%} ({gauge.colour})"
        for role, gauge in sorted(gauges(snap).items(), key=lambda item: -(item[1].fill or 0))
        if gauge.resumed and gauge.colour != "green"
    ]
    if full:
        yield f"Context: {text.one_line(', '.join(full), 90)}. See: orgos context"


def last_reset(snap: Snapshot, role: str) -> str:
    event = snap.untyped_latest("conversation.reset", role=role)
    return event.id if event else ""


def folder(company: Company, role: str) -> Path:
    return company.own / "conversations" / role


def recall(company: Company, role: str, fresh: Conversation) -> Conversation:
    with suppress(OrgosError, ValueError, TypeError):
        kept = Conversation(**json.loads(text.read(folder(company, role), "state.json")))
        if (kept.kind, kept.reset) == (fresh.kind, fresh.reset):
            return kept
    return fresh


def keep(company: Company, role: str, conversation: Conversation | None) -> None:
    file = folder(company, role) / "state.json"
    if conversation:
        write.replace(file, json.dumps(conversation._asdict()))
    else:
        file.unlink(missing_ok=True)


def _fold(old: Gauge | None, event: Line, key: str) -> Gauge | None:
    conversation = event.data.get("data", {}).get("conversation")
    if event.name == "conversation.reset" or conversation == "reset":
        return Gauge(None, event.at)
    if "context_fill" not in event.data:
        return old
    resumed = conversation == "kept" or event.name == "conversation.read"
    return Gauge(float(event.data["context_fill"]), event.at, resumed)


_GAUGES = UntypedTopic(
    "context",
    ("run.ended", "conversation.read", "conversation.reset"),
    lambda event: [event.data["role"]] if "role" in event.data else [],
    _fold,
)
