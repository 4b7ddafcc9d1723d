"""What a run writes in its folder as it goes, so that its cost can be worked out after a crash."""

import json
from pathlib import Path
from typing import NamedTuple

from orgos.adapters.agents.conversations import Conversation
from orgos.core.runner import logs
from orgos.core.schedule.requests import Spent
from orgos.files import text, write
from orgos.files.errors import OrgosError

_TURN_FILE = "turn.json"
_HANDOVER_FILE = "handover.json"


class TurnStart(NamedTuple):
    runner: str  # its name
    model: str | None
    before: Conversation  # as it was before the turn


class Handover(NamedTuple):
    """How a run stood when a fallback took it over."""

    spent: Spent = Spent()
    log_length: int = 0  # characters of the log, which are the earlier runners'


def save_turn_start(folder: Path, runner: str, model: str | None, before: Conversation) -> None:
    write.replace(
        folder / _TURN_FILE, json.dumps({"runner": runner, "model": model, "before": before._asdict()})
    )


def load_turn_start(folder: Path) -> TurnStart | None:
    """None where no turn began, or the run was another machine's."""
    try:
        saved = json.loads(text.read(folder, _TURN_FILE))
        return TurnStart(runner=saved["runner"], model=saved["model"], before=Conversation(**saved["before"]))
    except (OrgosError, ValueError, TypeError, KeyError):
        return None


def save_handover(folder: Path, spent: Spent) -> None:
    handover = Handover(spent=spent, log_length=len(logs.read_log(folder) or ""))
    write.replace(folder / _HANDOVER_FILE, json.dumps(handover))
    (folder / _TURN_FILE).unlink(missing_ok=True)  # that turn is counted now


def load_handover(folder: Path) -> Handover:
    """An empty one where there was none."""
    try:
        spent, log_length = json.loads(text.read(folder, _HANDOVER_FILE))
        return Handover(spent=Spent(*spent), log_length=log_length)
    except (OrgosError, ValueError, TypeError):
        return Handover()
