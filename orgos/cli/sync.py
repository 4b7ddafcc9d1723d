"""`orgos sync`, `orgos machine` and `orgos worker`."""

import os
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

import click

from orgos.cli import extras
from orgos.cli.base import Call, Listing, command, is_interactive, say, table
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.features.sync import exchange, handover, is_shared, pull, push_to_win, report
from orgos.features.sync.remote import OfflineError
from orgos.files import times
from orgos.files.errors import OrgosError

T = TypeVar("T")


@command()
@click.option(
    "--deletions",
    type=click.Choice(["accept", "restore"]),
    help="What to do with a pull that would delete most of the company.",
)
def sync(call: Call, deletions: pull.Deletions | None) -> None:
    """Commit, pull and push the company with git.

    It commits only the company's own folders, merges what orgos writes without conflicts, and never forces a
    push. Offline it commits and exits 1; the next sync catches up. With `sync: true` in company.yaml, tick and
    serve do this themselves.

    Example:
      orgos sync
    """
    try:
        done = _sync_asking_about_deletions(call, deletions or "ask")
    except OfflineError as error:
        raise OrgosError(
            f"offline: {error}. The work here is committed, and the next sync catches up."
        ) from None
    summary, *on_conflicts = exchange.describe(done)
    call.show(done, summary)
    for sentence in on_conflicts:
        say(sentence)
    with call.read() as snap:
        for warning in report.warnings(snap):
            say(warning)


def _sync_asking_about_deletions(call: Call, deletions: pull.Deletions) -> exchange.SyncReport:
    if deletions != "ask" and os.environ.get("ORGOS_ROLE"):
        raise OrgosError("only the founder can decide about deleting most of the company.")
    try:
        return exchange.sync(call.company, deletions)
    except pull.MassDeletionError as error:
        if not is_interactive():
            raise
        answers = click.Choice(["accept", "restore", "stop"])
        answer = click.prompt(f"orgos: {error.question} What now?", default="stop", type=answers, err=True)
        if answer == "stop":
            raise
    return exchange.sync(call.company, "accept" if answer == "accept" else "restore")


@click.group("machine", cls=Listing)
def machine(call: Call) -> None:
    """List the machines, and move work between them.

    Example:
      orgos machine
      orgos machine release --to server
    """
    _show_machines(call)


@machine.command("list")
def list_(call: Call) -> None:
    """List the machines, when each was last heard, and what it holds.

    Example:
      orgos machine list --json
    """
    _show_machines(call)


@machine.command()
@click.argument("name")
@click.option("--force", is_flag=True, help="Take the name of a machine that this clone replaces.")
def name(call: Call, name: str, *, force: bool) -> None:
    """Name this clone, for `machine:` and `primary:` to refer to.

    The name is kept in .orgos/. ORGOS_MACHINE overrides it.

    Example:
      orgos machine name laptop
    """
    if os.environ.get("ORGOS_ROLE"):
        raise OrgosError("only the founder can name a machine.")
    # The variable overrides the stored name, so the new one would have no effect.
    if os.environ.get("ORGOS_MACHINE", name) not in (name, ""):
        raise OrgosError(f"ORGOS_MACHINE calls this machine {call.company.machine}. Unset it first.")
    with call.write() as tx:
        handover.rename_machine(tx, name, force=force)
    call.show({"name": name}, f"This machine is {name}.")


@machine.command()
@click.argument("names", nargs=-1, metavar="[primary|JOB|ROLE]...")
@click.option("--to", required=True, metavar="MACHINE", help="The machine that gets them.")
def release(call: Call, names: tuple[str, ...], to: str) -> None:
    """Hand this machine's work to another: what is named, or all of it.

    This machine stops at once, and the other starts after its next sync.

    Example:
      orgos machine release primary --to server
    """
    moved = _act_and_push(call, lambda tx: handover.release(tx, names, to))
    _show_moved(call, moved, to)


@machine.command()
@click.argument("names", nargs=-1, required=True, metavar="primary|JOB|ROLE|MACHINE...")
@click.option("--force", is_flag=True, help="Do not wait for the holder's release. A job may run twice.")
def takeover(call: Call, names: tuple[str, ...], *, force: bool) -> None:
    """Bring work to this machine. A machine's name stands for all that it holds.

    Example:
      orgos machine takeover laptop --force
    """
    taken = _act_and_push(call, lambda tx: handover.take_over(tx, names, force=force))
    _show_moved(call, taken.moved, to=call.company.machine, warning=taken.warning)


@machine.command()
@click.argument("name")
def forget(call: Call, name: str) -> None:
    """Stop expecting heartbeats from a machine. It joins again if it ever syncs.

    Example:
      orgos machine forget old-laptop
    """
    gone = _act_and_push(call, lambda tx: handover.forget_machine(tx, name))
    call.show({"name": gone}, f"{gone} is forgotten.")


@command()
def worker(call: Call) -> None:
    """Run the slots that schedulers hand to Temporal, until stopped.

    It needs `engine: temporal` in company.yaml, and takes from the shared queue and from this machine's own.

    Example:
      ORGOS_MACHINE=server orgos worker
    """
    extras.require("temporal", "orgos worker")
    from orgos.adapters.temporal import worker

    with suppress(KeyboardInterrupt):
        worker.serve(call.company, say)


def _act_and_push(call: Call, action: Callable[[Transaction], T]) -> T:
    """The action counts only once it is pushed, so that two machines cannot both take the same work."""
    if not is_shared(call.company.root):
        raise OrgosError("this company is on one machine. Share it first, with: orgos sync")
    return push_to_win.win_as(call.company, call.actor(), action)


def _show_machines(call: Call) -> None:
    with call.read() as snap:
        machines = list(report.list_machines(snap))
        warnings = list(report.warnings(snap))
        rows = [_machine_row(snap, machine) for machine in machines]
    call.show(machines, table(("machine", "state", "heard", "holds"), rows, empty=""))
    for warning in warnings:
        say(warning)


def _machine_row(snap: Snapshot, machine: report.MachineJson) -> tuple[str | None, ...]:
    heard = snap.when(times.from_iso(machine["heard"])) if machine["heard"] else None
    duties = ", ".join(machine["jobs"] + machine["roles"])
    return machine["name"], report.describe_state(machine) or None, heard, duties or None


def _show_moved(call: Call, moved: list[str], to: str, warning: str = "") -> None:
    duties = ", ".join(map(handover.describe, moved))
    message = f"{to} now has {duties}." if moved else "There was nothing to move."
    call.show({"moved": moved, "to": to, "warning": warning or None}, message)
    if warning:
        say(f"Warning: {warning}")
