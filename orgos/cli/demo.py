"""`orgos demo`: two days of the example company, through the real commands on a set clock."""

import io
import json
import os
import shlex
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import click

from orgos import opening
from orgos.cli.base import Call, command, markdown, run_command
from orgos.core.schedule import jobs
from orgos.features.start import story, workday
from orgos.files import paths, text, times, write
from orgos.files.errors import OrgosError

_INTRODUCTION = (
    "Two days of the example company. Its agents are scripted and their costs made up; the commands are real."
)


@command()
@click.argument("folder", metavar="[DIR]", required=False, type=click.Path(file_okay=False, path_type=Path))
@click.option("--dashboard", is_flag=True, help="Then open the dashboard on it.")
@click.option("--port", type=int, metavar="N", help="The dashboard's port.")
def demo(call: Call, *, folder: Path | None, dashboard: bool, port: int | None) -> None:
    """Play two days of the example company, with scripted agents.

    It needs no model, key or network, and leaves the company in DIR or a temporary folder.

    Example:
      orgos demo
    """
    root = paths.resolve(folder or tempfile.mkdtemp(prefix="orgos-demo-"))
    if root.exists() and any(root.iterdir()):
        raise OrgosError(f"{root} is not empty. Name a new folder for the demo.")
    zone = ZoneInfo(times.local_zone_name())
    now = times.now(zone)
    start = story.first_morning(datetime.fromtimestamp(now, zone))
    with _own_environment():
        happenings = list(_play(root, start))
        if dashboard:
            workday.write_files(root)
            for arguments in workday.commands(root):
                _run_at(now, *arguments)
    brief = _last_brief(root)
    invitation = f"Look around with: cd {shlex.quote(str(root))}. This is the last morning's brief:"
    page = "\n".join([_INTRODUCTION, "", *happenings, "", invitation, "", brief])
    call.show({"root": str(root), "brief": brief}, markdown(page))
    if dashboard:
        port_option = [] if port is None else ["--port", str(port)]
        click.get_current_context().exit(run_command(["dashboard", "--root", str(root), *port_option]))


def _play(root: Path, start: datetime) -> Iterator[str]:
    """Tick at every slot, and yield a line for each thing that happens to a signal."""
    now = start.timestamp()
    end = (start + story.LENGTH).timestamp()
    _run_at(now, "init", str(root), "--template", "full", "--name", "Example Company")
    story.prepare_company(root, start)
    company = opening.open_company(root)
    notes = {now + note.after_hours * times.HOUR: note for note in story.NOTES}
    talk_at = now + story.TALK_AFTER_HOURS * times.HOUR
    narrator = story.Narrator()
    while now <= end:
        if note := notes.get(now):
            write.create(root / note.path, note.text)
        _run_at(now, "tick", "--root", str(root))
        with company.read() as snap:
            yield from narrator.tell_changes(snap, now)
            when = snap.when(now)
            next_slots = [next(jobs.slots(snap, job, now)) for job in snap.memo(jobs.usable).values()]
        if now == talk_at:
            yield from _talk(root, now, when, narrator)
        now = min(next_slots + [at for at in (*notes, talk_at) if at > now])


def _talk(root: Path, now: float, when: str, narrator: story.Narrator) -> Iterator[str]:
    """The founder's conversation, a line for each side of each turn."""
    role = story.TALK_ROLE
    for words in story.TALK_LINES:
        exchange = json.loads(
            _run_at(now, "talk", role, words, "--as", "founder", "--json", "--root", str(root))
        )
        narrator.told_threads.add(exchange["thread"])
        yield f"{when}  You: `orgos talk {role} {shlex.quote(words)}`"
        yield f"{when}    {role}: {exchange['reply']}"


def _last_brief(root: Path) -> str:
    file = max((root / "company/briefs").glob("*-morning.md"))
    return text.read(file.parent, file.name)


def _run_at(at: float, *arguments: str) -> str:
    """The output of an orgos command, run with the clock set to `at`. The clock then stays there."""
    os.environ["ORGOS_NOW"] = times.iso(at)
    with redirect_stdout(io.StringIO()) as output, redirect_stderr(io.StringIO()) as errors:
        exit_code = run_command(list(arguments))
    if exit_code:
        raise OrgosError(f"the demo's `orgos {arguments[0]}` failed: {errors.getvalue().strip()}")
    return output.getvalue()


@contextmanager
def _own_environment() -> Iterator[None]:
    """No company, role or clock of the caller's reaches the demo, and its clock does not outlast it."""
    callers = {name: os.environ.pop(name) for name in list(os.environ) if name.startswith("ORGOS_")}
    try:
        yield
    finally:
        os.environ.pop("ORGOS_NOW", None)
        os.environ.update(callers)
