"""The demo's company and its two days."""

import re
import sys
from datetime import datetime, timedelta
from pathlib import Path

from orgos.core.schedule import jobs
from orgos.core.state import settings
from orgos.files import header, text, write

# Hours from the first morning's brief, and a file that the founder then saves in signals/.
NOTES = (
    (1, "sponsor-price", "To: analyst\nSLA: 8h\n\nWhat should a sponsor's slot cost?\n"),
    (4, "reporter", "To: strategist\nExpires: 6h\n\nA reporter wants a comment by tonight\n"),
)
LENGTH = timedelta(days=2)


def first_morning(now: datetime) -> datetime:
    """Two days before the latest 8am, so that the company can be explored on the real clock afterwards."""
    return (now - timedelta(hours=8)).replace(hour=8, minute=0, second=0, microsecond=0) - LENGTH


def stage(root: Path, start: datetime) -> None:
    """Give the example company its scripted agent, and move its release to the second morning."""
    write.create(root / "scripted_agent.py", text.read(Path(__file__).parent, "scripted_agent.py"))
    runner = f"runners:\n  default: {{kind: command, command: {header.scalar([sys.executable, 'scripted_agent.py'])}}}"
    write.edit(root / settings.PATH, lambda old: re.sub(r"(?m)^runners:", lambda _: runner, old))
    day = (start + timedelta(days=1)).isoweekday()

    crons = {"0 17 * * 5": f"30 9 * * {day}", "0 6 * * 1-5": f"0 6 * * {day}"}

    def retime(cron: re.Match[str]) -> str:
        """The other weekly jobs move to a day outside the story, so that it is the same on any day."""
        return crons.get(cron[0]) or re.sub(r" \d$", f" {(day + 3) % 7}", cron[0])

    write.edit(root / jobs.PATH, lambda old: re.sub(r'(?<=cron: ").*?(?=")', retime, old))
