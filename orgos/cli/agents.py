"""`orgos reset`, `orgos context` and `orgos gate install`."""

import os
from pathlib import Path
from typing import Any

import click

from orgos.adapters.agents import context, gateway, resets
from orgos.adapters.agents import install as settings
from orgos.cli.base import Call, command, complete_role, say, table
from orgos.core.state.roles import FOUNDER
from orgos.files.errors import OrgosError


@command()
@click.argument("names", metavar="[ROLE]...", nargs=-1, shell_complete=complete_role)
@click.option("--all", "everyone", is_flag=True, help="Every role.")
@click.option("--save-notes", is_flag=True, help="First give each conversation one turn to save its notes.")
def reset(call: Call, names: tuple[str, ...], everyone: bool, save_notes: bool) -> None:
    """End a role's conversation, so that its next run starts fresh.

    It also takes the key of one of OpenClaw's own conversations, as `orgos context` lists them.

    Example:
      orgos reset cto --save-notes
      orgos reset agent:main:main
    """
    if bool(names) == everyone:
        raise click.UsageError("Name a role, or pass --all.")
    done = resets.reset(call.company, names, call.actor(), notes=save_notes)
    call.show({"reset": done}, f"Reset {', '.join(done)}.")


@command("context")
def context_(call: Call) -> None:
    """Show how full each role's context is.

    Green is under 60%, orange up to 80%, and red above. Where a runner is OpenClaw, its own conversations
    are listed too.

    Example:
      orgos context
    """
    with call.read() as snap:
        gauges, team, program = context.gauges(snap), snap.team, resets.openclaw(snap)
    rows = [_row(role, None, it.fill if (it := gauges.get(role)) else None) for role in team.roles]
    try:
        if program:
            rows += [_row(team.find(it.agent), it.key, it.fill) for it in gateway.sessions(program)]
    except OrgosError as error:
        say(f"OpenClaw's own conversations are left out: {error}")
    cells = [
        (row["role"], None if row["fill"] is None else f"{row['fill']:.0%}", row["colour"], row["key"] or "")
        for row in rows
    ]
    call.show(rows, table(("role", "fill", "colour", ""), cells, "There is no role."))


def _row(role: str | None, key: str | None, fill: float | None) -> dict[str, Any]:
    return {"role": role, "key": key, "fill": fill, "colour": context.colour(fill)}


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
def install(call: Call, cli: str, role: str | None, folder: Path | None, remove: bool) -> None:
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
        name = role or (tx.actor if tx.actor != FOUNDER else "")
        root, who, program = tx.root, name and tx.team.role(name).id, resets.openclaw(tx) or ("openclaw",)
    if cli == "openclaw":
        settings.set_plugin(program, root, who, remove=remove)
        where = "OpenClaw's settings"
    else:
        path = (folder or root).resolve() / settings.FILES[cli]
        settings.set_hooks(path, {} if remove else settings.hooks(cli, root, who))
        where = str(path)
    words = f"The gate is {'out of' if remove else 'in'} {where}. {'' if remove else settings.NEXT[cli]}"
    call.show({"cli": cli, "role": who or None, "installed": not remove, "settings": where}, words.strip())
