"""The note that a turn leaves in its run's folder, so that its cost can be worked out after a crash."""

import json
from pathlib import Path
from typing import NamedTuple

from orgos.adapters.agents.conversations import Conversation
from orgos.files import text, write
from orgos.files.errors import OrgosError

_FILE = "turn.json"


class Begun(NamedTuple):
    runner: str
    model: str | None
    before: Conversation


def note(folder: Path, runner: str, model: str | None, before: Conversation) -> None:
    write.replace(folder / _FILE, json.dumps({"runner": runner, "model": model, "before": before._asdict()}))


def recall(folder: Path) -> Begun | None:
    """None where no turn began, or the run was another machine's."""
    try:
        noted = json.loads(text.read(folder, _FILE))
        return Begun(runner=noted["runner"], model=noted["model"], before=Conversation(**noted["before"]))
    except (OrgosError, ValueError, TypeError, KeyError):
        return None
