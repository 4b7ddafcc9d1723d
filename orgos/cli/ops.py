"""Running unattended: `serve`, `service`, `schedule`, `status`, `pause`, `resume`, `costs` and `rehearse`."""

import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import click

from orgos.cli import extras, web
from orgos.cli.base import Call, command, complete_role, completing, say, table
from orgos.cli.runs import stoppable
from orgos.core.schedule import jobs
from orgos.core.state.transaction import Transaction
from orgos.features.brakes import brakes, limits, pauses, spend
from orgos.features.serve import service, status, timetable
from orgos.files import text, times

_complete_target = completing(lambda snap: [*(jobs.written(snap) or ()), *snap.team.roles])


@command()
@click.option("--dashboard", is_flag=True, help="Serve the dashboard too.")
@click.option("--port", type=click.IntRange(0, 65535), metavar="N", help="The dashboard's port.")
@click.option("--webhook-port", type=click.IntRange(0, 65535), metavar="N", help="Its port for GitHub.")
def serve(call: Call, dashboard: bool, port: int | None, webhook_port: int | None) -> None:
    """Run the company until it is stopped.

    It does what `tick` does, as soon as a file is saved or a time comes, and takes up edits without a
    restart. Ctrl-C or SIGTERM stops it, and any agent that is running.

    Example:
      orgos serve --dashboard
    """
    from orgos.features.serve.serve import Server

    if not dashboard and (port, webhook_port) != (None, None):
        raise click.UsageError("a port is the dashboard's. Add --dashboard.")
    if dashboard:
        extras.require("web", "the dashboard")
    with call.read() as snap:
        zone = snap.zone

    def log(message: str) -> None:
        with suppress(OSError):  # a closed terminal or a full log is no reason to stop
            say(f"{times.show(times.now(zone), zone, '%Y-%m-%d %H:%M:%S')} {message}")

    with suppress(KeyboardInterrupt), stoppable():
        pages = partial(web.serve, call.company, port, webhook_port)
        Server(call.company, log).run(pages if dashboard else None)
    log("stopped")


@command("service")
@click.argument("kind", required=False, type=click.Choice(service.KINDS, case_sensitive=False))
def service_(call: Call, kind: str | None) -> None:
    """Print a systemd unit, launchd plist or crontab line.

    It names this Python, this company and this shell's PATH. The default is this system's service manager.

    Example:
      orgos service systemd > ~/.config/systemd/user/orgos-acme.service
    """
    kind = kind or ("launchd" if sys.platform == "darwin" else "systemd")
    content, advice = service.render(kind, call.company.root)
    call.show({"kind": kind, "text": content}, content)
    say(advice)
    with call.read() as snap:
        if warning := service.left_out(snap):
            say(warning)


@command()
def schedule(call: Call) -> None:
    """List the jobs, with their next times.

    Example:
      orgos schedule
    """
    with call.read() as snap:
        rows = timetable.rows(snap)

        def when(iso: str | None) -> str | None:
            return iso and snap.when(times.from_iso(iso))

        def note(row: dict[str, Any]) -> str:
            usual = f"due since {when(row['owed'])}" if row["owed"] else ""
            return str({"on": usual, "broken": "broken: see orgos check"}.get(row["state"], row["state"]))

        cells = [(r["job"], when(r["next"]), r["cron"], r["runs"], note(r)) for r in rows]
    call.show(rows, table(("job", "next", "cron", "runs", ""), cells, f"No jobs. Add them to {jobs.PATH}."))


@command("status")
def status_(call: Call) -> None:
    """Show who runs, who is stuck, and what is next.

    Its first line says whether the scheduler itself is alive.

    Example:
      orgos status
    """
    with call.read() as snap:
        call.show(lambda: status.of(snap), "" if call.json else status.page(snap))


@command()
@click.argument("name", default="", shell_complete=_complete_target)
@click.option("--reason", default="", metavar="TEXT", help="Shown in the brief while it is paused.")
def pause(call: Call, name: str, reason: str) -> None:
    """Pause a job, a role, or with no name everything.

    Runs that have started go on to their end, and signals wait. Only the founder can pause.

    Example:
      orgos pause growth-daily --reason 'Until the relaunch'
    """
    _change_brakes(call, lambda tx: pauses.pause(tx, name, reason))


@command()
@click.argument("name", default="", shell_complete=_complete_target)
def resume(call: Call, name: str) -> None:
    """Lift the pause or brakes on a job, role or runner.

    With no name it lifts the pause of everything or, where that is not on, every brake that it can. A
    budget is raised in its file instead. Only the founder can resume.

    Example:
      orgos resume growth-daily
    """
    _change_brakes(call, lambda tx: pauses.resume(tx, name))


@command()
@click.option("--days", default=7, show_default=True, type=click.IntRange(1, 3660), help="Counting today.")
@click.option("--role", metavar="ROLE", shell_complete=complete_role, help="Only this role's.")
def costs(call: Call, days: int, role: str | None) -> None:
    """Show runs, tokens and dollars by role and day.

    What no run reported is unknown, never zero.

    Example:
      orgos costs --days 30 --role cto
    """
    with call.read() as snap:
        rows, wanted = spend.costs(snap, snap.midnight(1 - days)), role and snap.team.role(role).id
    rows = [row for row in rows if wanted in (None, row["role"])]
    known = {key: [r[key] for r in rows if r[key] is not None] for key in list(spend.as_json(spend.Tally()))}
    total = {"day": "total", "role": ""} | {key: sum(some) if some else None for key, some in known.items()}
    head, empty = ("day", "role", "runs", "minutes", "tokens", "cost", ""), "No agent ran in that time."
    call.show(rows, table(head, map(_cost_cells, rows + ([total] if len(rows) > 1 else [])), empty))


@command()
@click.option("--days", default=7, show_default=True, type=click.IntRange(1, 92), help="How far ahead.")
def rehearse(call: Call, days: int) -> None:
    """Play the days ahead, and find what will go wrong.

    It uses the real scheduler on a clock of its own, calls no model and changes nothing. The worst case
    is that every turn has work and runs to its caps.

    Example:
      orgos rehearse --days 7
    """
    from orgos.features.rehearsal import rehearsal

    found = rehearsal.rehearse(call.company, days)
    cells = (
        (
            row["role"],
            row["runs"],
            _amount("usd", row["cost_usd"], "unknown" if row["runs"] else "-"),
            ", ".join(_amount(m, amount, f"unlimited {m}") for m, amount in row["worst_case"].items()),
        )
        for row in found["roles"]
    )
    made = sum(row["runs"] for row in found["roles"])
    idle = sum(run["outcome"] == "skipped" for run in found["runs"])
    head = f"The next {text.count(days, 'day')}: {text.count(made, 'agent run')}, and {idle} skipped for no work."
    findings = [f"{finding['kind']}: {finding['message']}" for finding in found["findings"]]
    roles = table(("role", "runs", "cost", "worst case"), cells, "There is no role.")
    call.show(found, "\n".join([head, "", roles, "", *(findings or ["No findings."])]))


def _change_brakes(call: Call, change: Callable[[Transaction], str]) -> None:
    with call.act() as tx:
        message = change(tx)
        on = [brakes.as_json(tx, brake) for brake in tx.memo(brakes.on).values()]
    call.show({"message": message, "brakes": on}, message)


def _cost_cells(row: dict[str, Any]) -> tuple[object, ...]:
    tokens = "unknown" if row["tokens"] is None else f"{row['tokens']:,}"
    partial = row["unpriced_runs"] and row["cost_usd"] is not None
    note = f"and {text.count(row['unpriced_runs'], 'run')} of unknown cost" if partial else ""
    cost = _amount("usd", row["cost_usd"], "unknown")
    return row["day"], row["role"], row["runs"], f"{row['minutes']:.1f}", tokens, cost, note


def _amount(measure: str, amount: float | None, otherwise: str) -> str:
    return otherwise if amount is None else limits.show(measure, amount)
