"""Running unattended: `orgos serve`, `service`, `schedule` and `status`."""

import sys
from contextlib import suppress
from functools import partial

import click

from orgos.cli import extras, web
from orgos.cli.base import Call, command, say, table
from orgos.cli.running import stoppable
from orgos.core.schedule import jobs
from orgos.core.state.snapshot import Snapshot
from orgos.features.serve import service, status, timetable
from orgos.files import times

_PORT = click.IntRange(min=0, max=65535)


@command()
@click.option("--dashboard", is_flag=True, help="Serve the dashboard too.")
@click.option("--port", type=_PORT, metavar="N", help="The dashboard's port.")
@click.option("--webhook-port", type=_PORT, metavar="N", help="Its port for GitHub and inbound hooks.")
def serve(call: Call, *, dashboard: bool, port: int | None, webhook_port: int | None) -> None:
    """Run the company until it is stopped.

    It does what `tick` does, as soon as a file is saved or a time comes, and takes up edits without a
    restart. Ctrl-C or SIGTERM stops it, and any agent that is running.

    Example:
      orgos serve --dashboard
    """
    from orgos.features.serve.server import Server

    if not dashboard and (port is not None or webhook_port is not None):
        raise click.UsageError("a port is the dashboard's. Add --dashboard.")
    if dashboard:
        extras.require("web", "the dashboard")
    with call.read() as snap:
        zone = snap.zone

    def log(message: str) -> None:
        with suppress(OSError):  # a closed terminal or a full log is no reason to stop
            say(f"{times.show(times.now(zone), zone, '%Y-%m-%d %H:%M:%S')} {message}")

    with suppress(KeyboardInterrupt), stoppable():
        serve_pages = partial(web.serve, call.company, port, webhook_port)
        Server(call.company, log).run(serve_pages if dashboard else None)
    log("stopped")


@command("service")
@click.argument("kind", required=False, type=click.Choice(service.KINDS, case_sensitive=False))
def service_(call: Call, kind: str | None) -> None:
    """Print a systemd unit, launchd plist or crontab line.

    It names this Python, this company and this shell's PATH. The default is this system's service manager.

    Example:
      orgos service systemd > ~/.config/systemd/user/orgos-acme.service
    """
    if not kind:
        kind = "launchd" if sys.platform == "darwin" else "systemd"
    file = service.render(kind, call.company.root)
    call.show({"kind": kind, "text": file.text}, file.text)
    say(file.how_to_install)
    with call.read() as snap:
        if warning := service.secrets_warning(snap):
            say(warning)


@command()
def schedule(call: Call) -> None:
    """List the jobs, with their next times.

    Example:
      orgos schedule
    """
    with call.read() as snap:
        rows = timetable.rows(snap)
        cells = [
            (row["job"], _when(snap, row["next"]), row["cron"], row["runs"], _remark(snap, row))
            for row in rows
        ]
    call.show(rows, table(("job", "next", "cron", "runs", ""), cells, f"No jobs. Add them to {jobs.PATH}."))


@command("status")
def status_(call: Call) -> None:
    """Show who runs, who is stuck, and what is next.

    Its first line says whether the scheduler itself is alive.

    Example:
      orgos status
    """
    with call.read() as snap:
        call.show(lambda: status.as_json(snap), "" if call.json else status.page(snap))


def _when(snap: Snapshot, iso: str | None) -> str | None:
    return snap.when(times.from_iso(iso)) if iso else None


def _remark(snap: Snapshot, row: timetable.JobRow) -> str:
    if row["state"] == "broken":
        return "broken: see orgos check"
    if row["state"] != "on":
        return row["state"]
    return f"due since {_when(snap, row['owed'])}" if row["owed"] else ""
