"""Running unattended: `orgos serve`, `service`, `schedule` and `status`."""

import os
import sys
from contextlib import suppress
from functools import partial

import click

from orgos.cli import extras, web
from orgos.cli.base import Call, command, say, table
from orgos.cli.running import stoppable
from orgos.core.schedule import jobs
from orgos.core.state.snapshot import Snapshot
from orgos.features.inbound import settings as inbound
from orgos.features.serve import WEBHOOK_SECRET, service, status, timetable
from orgos.files import times
from orgos.files.errors import OrgosError

_PORT = click.IntRange(min=0, max=65535)
_USUAL_WEBHOOK_PORT = 8766


@command()
@click.option("--dashboard", is_flag=True, help="Serve the dashboard too.")
@click.option("--port", type=_PORT, metavar="N", help="The dashboard's port.")
@click.option("--webhook-port", type=_PORT, metavar="N", help="Take GitHub's and inbound hooks there.")
def serve(call: Call, *, dashboard: bool, port: int | None, webhook_port: int | None) -> None:
    """Run the company until it is stopped.

    It does what `tick` does, as soon as a file is saved or a time comes, and takes up edits without a
    restart. Ctrl-C or SIGTERM stops it, and any agent that is running.

    Example:
      orgos serve --dashboard
    """
    from orgos.features.serve.server import Server

    if not dashboard and port is not None:
        raise click.UsageError("--port is the dashboard's. Add --dashboard.")
    listen = None
    if dashboard:
        extras.require("web", "the dashboard")
        listen = partial(web.serve, call.company, port, webhook_port)
    elif webhook_port is not None:
        extras.require("web", "the webhook port")
        listen = partial(web.serve_webhooks, call.company, webhook_port)
    with call.read() as snap:
        zone = snap.zone

    def log(message: str) -> None:
        with suppress(OSError):  # a closed terminal or a full log is no reason to stop
            say(f"{times.show(times.now(zone), zone, '%Y-%m-%d %H:%M:%S')} {message}")

    with suppress(KeyboardInterrupt), stoppable():
        Server(call.company, log).run(listen)
    log("stopped")


@command("service")
@click.argument("kind", required=False, type=click.Choice(service.KINDS, case_sensitive=False))
@click.option(
    "--webhook-port",
    type=click.IntRange(min=1, max=65535),
    metavar="N",
    help=f"Take GitHub's and inbound hooks there; {_USUAL_WEBHOOK_PORT} if the company has any.",
)
def service_(call: Call, kind: str | None, webhook_port: int | None) -> None:
    """Print a systemd unit, launchd plist or crontab line.

    It names this Python, this company and this shell's PATH, proxies and agents' homes, but no secret. The
    default is this system's service manager.

    Example:
      orgos service systemd > ~/.config/systemd/user/orgos-acme.service
    """
    if not kind:
        kind = "launchd" if sys.platform == "darwin" else "systemd"
    if service.is_cron(kind) and webhook_port is not None:
        raise click.UsageError("a tick cannot listen on a port. Choose systemd or launchd.")
    with call.read() as snap:
        takes_hooks = bool(inbound.written(snap) or os.environ.get(WEBHOOK_SECRET))
        if takes_hooks and not service.is_cron(kind):
            webhook_port = webhook_port or _USUAL_WEBHOOK_PORT
        file = service.render(kind, snap, webhook_port)
    if webhook_port:
        # Refused now, since a service that cannot listen would be started again and again.
        extras.require("web", "the webhook port")
        if not takes_hooks:
            raise OrgosError(
                f"the port would take nothing. Add 'inbound' to company.yaml, or set {WEBHOOK_SECRET}."
            )
    call.show({"kind": kind, "text": file.text}, file.text)
    say("\n".join((file.how_to_install, *file.warnings)))
    if webhook_port:
        say(f"It takes hooks on 127.0.0.1:{webhook_port}. Point your tunnel there.")
    elif takes_hooks:
        say(
            f"A tick takes no hooks. Keep this running too: orgos dashboard --webhook-port {_USUAL_WEBHOOK_PORT}"
        )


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
