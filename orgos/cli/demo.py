"""`orgos demo`: two days of the example company, through the real commands on a set clock."""

import io
import os
import shlex
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import click

from orgos import app
from orgos.cli.base import Call, command, markdown, run_command
from orgos.core.schedule import jobs
from orgos.core.signals import inbox
from orgos.core.signals.lifecycle import DOTS
from orgos.features.start import story, workday
from orgos.files import text, times, write
from orgos.files.errors import OrgosError


@command()
@click.argument("folder", metavar="[DIR]", required=False, type=click.Path(file_okay=False, path_type=Path))
@click.option("--dashboard", is_flag=True, help="Then open the dashboard on it.")
@click.option("--port", type=int, metavar="N", help="The dashboard's port.")
def demo(call: Call, folder: Path | None, dashboard: bool, port: int | None) -> None:
    """Play two days of the example company, with scripted agents.

    It needs no model, key or network, and leaves the company in DIR or a temporary folder.

    Example:
      orgos demo
    """
    root = (folder or Path(tempfile.mkdtemp(prefix="orgos-demo-"))).resolve()
    if root.exists() and any(root.iterdir()):
        raise OrgosError(f"{root} is not empty. Name a new folder for the demo.")
    zone = ZoneInfo(times.local_zone_name())
    now = times.now(zone)
    start = story.first_morning(datetime.fromtimestamp(now, zone))
    lines = [
        "Two days of the example company. Its agents are scripted and their costs made up; the commands are real.",
        "",
    ]
    with _own_environment():
        lines += _play(root, start)
        for arguments in workday.stage(root) if dashboard else ():
            _orgos(now, *arguments)
    saved = max((root / "company/briefs").glob("*-morning.md"))
    brief = text.read(saved.parent, saved.name)
    lines += [
        "",
        f"Look around with: cd {shlex.quote(str(root))}. This is the last morning's brief:",
        "",
        brief,
    ]
    call.show({"root": str(root), "brief": brief}, markdown("\n".join(lines)))
    if dashboard:
        click.get_current_context().exit(
            run_command(
                ["dashboard", "--root", str(root), *(["--port", str(port)] if port is not None else [])]
            )
        )


def _play(root: Path, start: datetime) -> Iterator[str]:
    """Tick at every slot, and yield a line for each thing that happens to a signal."""
    begin = start.timestamp()
    _orgos(begin, "init", str(root), "--template", "full", "--name", "Example Company")
    story.stage(root, start)
    company = app.open_company(root)
    notes = {begin + hours * times.HOUR: note for hours, *note in story.NOTES}
    now, known = begin, dict[str, str]()
    while now <= (start + story.LENGTH).timestamp():
        if now in notes:
            write.create(root / "signals" / f"{notes[now][0]}.md", notes[now][1])
        _orgos(now, "tick", "--root", str(root))
        with company.read() as snap:
            for signal in inbox.listing(snap, everything=True):
                state, who = signal.state(now), ", ".join(inbox.waiting_on(snap, signal))
                colour = signal.colour(now)
                standing = f"{DOTS[colour]} {colour}, waits on {who}" if state == "open" else state
                if signal.id not in known:
                    sender = signal.sender or "You, by hand,"
                    yield f"{snap.when(now)}  {sender} → {who}: **{signal.title}** ({signal.type})"
                elif known[signal.id] != standing:
                    yield f"{snap.when(now)}    {signal.title}: {standing}"
                known[signal.id] = standing
            slots = (next(jobs.slots(snap, job, now)) for job in snap.memo(jobs.usable).values())
            now = min((*slots, *(at for at in notes if at > now)))


def _orgos(at: float, *arguments: str) -> None:
    os.environ["ORGOS_NOW"] = times.iso(at)
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()) as said:
        if run_command(list(arguments)):
            raise OrgosError(f"the demo's `orgos {arguments[0]}` failed: {said.getvalue().strip()}")


@contextmanager
def _own_environment() -> Iterator[None]:
    """No company, role or clock of the caller's reaches the demo, and its clock does not outlast it."""
    outer = {name: os.environ.pop(name) for name in list(os.environ) if name.startswith("ORGOS_")}
    try:
        yield
    finally:
        os.environ.pop("ORGOS_NOW", None)
        os.environ.update(outer)
