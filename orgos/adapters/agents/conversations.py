"""The conversation that a role with `resume` goes on with. Only the machine that had it can, so it is in `.orgos/`."""

import json
from pathlib import Path
from typing import NamedTuple

from orgos.adapters.agents.events import ConversationReset
from orgos.core.state.clone import Clone
from orgos.core.state.snapshot import Snapshot
from orgos.files import text, write
from orgos.files.errors import OrgosError

SAVE_NOTES = (
    "This conversation is about to be reset, and you will remember nothing of it. Start no new work. "
    "Write down now what you will need: what is unfinished, what you decided and why, what you learned."
)
_STATE_FILE = "state.json"


class Conversation(NamedTuple):
    """The names of its fields are the keys of its file."""

    kind: str  # of its runner
    reset: str  # the id of the reset that it began after; a later one ends it
    session: str | None = None  # the CLI's id for it
    tokens: tuple[int, ...] = (0, 0, 0, 0)  # so far, for a CLI that reports running totals
    cost_usd: float = 0


def begin(snap: Snapshot, role: str, kind: str) -> Conversation:
    """One that has had no turn yet."""
    last_reset = snap.latest(ConversationReset, {ConversationReset.role: role})
    return Conversation(kind=kind, reset=last_reset.id if last_reset else "")


def folder(clone: Clone, role: str) -> Path:
    return clone.own / "conversations" / role


def recall(clone: Clone, role: str, fresh: Conversation) -> Conversation:
    """The one that was kept, or `fresh` if the role has been reset or given another kind of runner since."""
    try:
        kept = Conversation(**json.loads(text.read(folder(clone, role), _STATE_FILE)))
    except (OrgosError, ValueError, TypeError):
        return fresh
    return kept if kept.kind == fresh.kind and kept.reset == fresh.reset else fresh


def keep(clone: Clone, role: str, conversation: Conversation) -> None:
    write.replace(folder(clone, role) / _STATE_FILE, json.dumps(conversation._asdict()))


def forget(clone: Clone, role: str) -> None:
    (folder(clone, role) / _STATE_FILE).unlink(missing_ok=True)
