"""The note that a turn leaves in its run's folder, so that its cost can be worked out after a crash."""

import json
from pathlib import Path
from typing import NamedTuple

from orgos.adapters.agents.conversations import Conversation
from orgos.core.runner import logs
from orgos.core.runner.command import COST_DIGITS
from orgos.core.schedule.requests import Spent
from orgos.files import text, write
from orgos.files.errors import OrgosError

_FILE = "turn.json"
_HANDOVER_FILE = "handover.json"


class Begun(NamedTuple):
    runner: str
    model: str | None
    before: Conversation


class Handover(NamedTuple):
    """How a run stood when a fallback took it over."""

    spent: Spent = Spent()
    logged: int = 0  # characters of the log, which are the earlier runners'


def note(folder: Path, runner: str, model: str | None, before: Conversation) -> None:
    write.replace(folder / _FILE, json.dumps({"runner": runner, "model": model, "before": before._asdict()}))


def recall(folder: Path) -> Begun | None:
    """None where no turn began, or the run was another machine's."""
    try:
        noted = json.loads(text.read(folder, _FILE))
        return Begun(runner=noted["runner"], model=noted["model"], before=Conversation(**noted["before"]))
    except (OrgosError, ValueError, TypeError, KeyError):
        return None


def note_handover(folder: Path, spent: Spent) -> None:
    handover = Handover(spent=spent, logged=len(logs.read_log(folder) or ""))
    write.replace(folder / _HANDOVER_FILE, json.dumps(handover))
    (folder / _FILE).unlink(missing_ok=True)  # that turn is counted now


def recall_handover(folder: Path) -> Handover:
    """An empty one where there was none."""
    try:
        spent, logged = json.loads(text.read(folder, _HANDOVER_FILE))
        return Handover(spent=Spent(*spent), logged=logged)
    except (OrgosError, ValueError, TypeError):
        return Handover()


def add_spent(*parts: Spent) -> Spent:
    tokens = [part.tokens for part in parts if part.tokens is not None]
    costs = [part.cost_usd for part in parts if part.cost_usd is not None]
    return Spent(
        tokens=sum(tokens) if tokens else None, cost_usd=round(sum(costs), COST_DIGITS) if costs else None
    )
