"""`orgos reset`, `orgos context` and `orgos gate install`."""

import os
from pathlib import Path
from typing import TypedDict

import click

from orgos.adapters.agents import context, openclaw_gateway, resets
from orgos.adapters.agents import install as settings
from orgos.adapters.agents.kinds import DEFAULT_OPENCLAW, openclaw_program
from orgos.cli.base import Call, command, complete_role, say, table
from orgos.core.state.roles import FOUNDER
from orgos.files import paths
from orgos.files.errors import OrgosError


class ContextRow(TypedDict):
    role: str | None
    key: str | None  # of one of OpenClaw's own conversations
    fill: float | None
    colour: context.Colour | None


@command()
@click.argument("names", metavar="[ROLE]...", nargs=-1, shell_complete=complete_role)
@click.option("--all", "everyone", is_flag=True, help="Every role.")
@click.option("--save-notes", is_flag=True, help="First give each conversation one turn to save its notes.")
def reset(call: Call, *, names: tuple[str, ...], everyone: bool, save_notes: bool) -> None:
    """End a role's conversation, so that its next run starts fresh.

    It also takes the key of one of OpenClaw's own conversations, as `orgos context` lists them.

    Example:
      orgos reset cto --save-notes
      orgos reset agent:main:main
    """
    if bool(names) == everyone:
        raise click.UsageError("Name a role, or pass --all.")
    were_reset = resets.reset(call.company, names, call.actor(), notes=save_notes)
    call.show({"reset": were_reset}, f"Reset {', '.join(were_reset)}.")


@command("context")
def context_(call: Call) -> None:
    """Show how full each role's context is.

    Green is under 60%, orange up to 80%, and red above. Where a runner is OpenClaw, its own conversations
    are listed too.

    Example:
      orgos context
    """
    with call.read() as snap:
        fills = {role: gauge.fill for role, gauge in context.gauges(snap).items()}
        team = snap.team
        program = openclaw_program(snap)
    rows = [_context_row(role, fills.get(role)) for role in team.roles]
    try:
        sessions = openclaw_gateway.list_sessions(program) if program else []
        rows += [
            _context_row(team.find(session.agent), session.fill, key=session.key) for session in sessions
        ]
    except OrgosError as error:
        say(f"OpenClaw's own conversations are left out: {error}")
    call.show(rows, table(("role", "fill", "colour", ""), map(_context_cells, rows), "There is no role."))


def _context_row(role: str | None, fill: float | None, key: str | None = None) -> ContextRow:
    return ContextRow(role=role, key=key, fill=fill, colour=context.colour(fill))


def _context_cells(row: ContextRow) -> tuple[object, ...]:
    percent = None if row["fill"] is None else f"{row['fill']:.0%}"
    return row["role"], percent, row["colour"], row["key"] or ""


@command()
@click.argument("cli", type=click.Choice(settings.CLIS, case_sensitive=False), default="claude")
@click.option("--role", metavar="ROLE", shell_complete=complete_role, help="The role that sessions boot as.")
@click.option(
    "--dir",
    "folder",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Where you start the CLI; by default the company's folder.",
)
@click.option("--remove", is_flag=True, help="Take it out again.")
def install(call: Call, *, cli: str, role: str | None, folder: Path | None, remove: bool) -> None:
    """Set up the gate and the boot for a CLI that you run yourself.

    Claude Code then asks you where a run would be held. Without a role, a session starts with the brief.
    Scheduled runs need none of this.

    Example:
      orgos gate install claude --role cto
      orgos gate install codex --dir ~/code/app
    """
    with call.write() as tx:
        if os.environ.get("ORGOS_ROLE") or os.environ.get("ORGOS_RUN"):
            raise OrgosError("the gate's settings are the founder's to change.")
        if not role and tx.actor != FOUNDER:
            role = tx.actor
        role_id = tx.team.role(role).id if role else ""
        program = openclaw_program(tx) or DEFAULT_OPENCLAW
    root = call.company.root
    if cli == "openclaw":
        settings.set_plugin(program, root, role_id, remove=remove)
        where = "OpenClaw's settings"
    else:
        path = paths.resolve(folder or root) / settings.FILES[cli]
        settings.set_hooks(path, {} if remove else settings.session_hooks(cli, root, role_id))
        where = str(path)
    message = (
        f"The gate is out of {where}." if remove else f"The gate is in {where}. {settings.NEXT_STEPS[cli]}"
    )
    call.show({"cli": cli, "role": role_id or None, "installed": not remove, "settings": where}, message)
