"""`orgos boot` and `orgos seen`."""

import os

import click

from orgos.cli.base import Call, command, complete_role, say, table
from orgos.core.boot import receipts, steps
from orgos.core.schedule.runs import RUNS
from orgos.files import text


@command("boot")
@click.argument("role", shell_complete=complete_role)
@click.option("--dry-run", is_flag=True, help="Show sizes by step and what is left out. Leaves no receipt.")
def boot_(call: Call, role: str, dry_run: bool) -> None:
    """Print a role's seven-step read, as one prompt.

    A role must boot before it may change anything, and again after 12 hours.

    Example:
      orgos boot cto
      orgos boot cto --dry-run
    """
    if dry_run:
        with call.read() as snap:
            composed = steps.compose(snap, role)
            call.show(lambda: steps.as_json(snap, composed), _sizes(composed))
        return
    with call.company.write(role) as tx:
        run = os.environ.get("ORGOS_RUN")
        composed = steps.boot(tx, role, tx.ledger.live(RUNS).get(run) if run else None)
        data = call.json and steps.as_json(tx, composed)
    call.show(data, composed.text)
    if text.tokens(composed.text) > composed.budget:
        say(f"orgos: what is never cut is over {composed.budget} tokens. Shorten it, or raise boot_tokens.")


def _sizes(composed: steps.Boot) -> str:
    rows: list[tuple[object, ...]] = [(step.n, step.name, text.tokens(step.text)) for step in composed.steps]
    rows.append(("", f"Total, of {composed.budget}", text.tokens(composed.text)))
    left = [f"Left out: {entry['path']}" for entry in composed.omitted]
    return "\n".join([table(("step", "name", "tokens"), rows, ""), *left])


@command()
@click.argument("path", type=click.Path())
def seen(call: Call, path: str) -> None:
    """Say which roles have booted with a file as it is now.

    Example:
      orgos seen company/context/annual-plan.md
    """
    with call.read() as snap:
        path, roles = receipts.seen(snap, path)
        words = {
            "current": "seen",
            "older": "not seen: an older version",
            "not-read": "not seen: not in its boot",
        }
        rows = [
            (r.role, words.get(r.state, "not seen: never booted"), r.booted and snap.when(r.booted))
            for r in roles
        ]
        data = {
            "path": path,
            "seen": [role.role for role in roles if role.state == "current"],
            "not_seen": [role.role for role in roles if role.state != "current"],
        }
        call.show(data, table(("role", path, "last boot"), rows, "There are no roles."))
