"""`orgos boot` and `orgos seen`."""

from typing import TypedDict

import click

from orgos.cli.base import Call, command, complete_role, table
from orgos.cli.unparsed import warn_if_over_budget
from orgos.core.boot import boot_records, steps
from orgos.files import text

_SEEN_WORDS: dict[boot_records.SeenState, str] = {
    "current": "seen",
    "older": "not seen: an older version",
    "not-read": "not seen: not in its boot",
    "never": "not seen: never booted",
}


class SeenJson(TypedDict):
    path: str
    seen: list[str]
    not_seen: list[str]


@command("boot")
@click.argument("role", shell_complete=complete_role)
@click.option(
    "--dry-run", is_flag=True, help="Show sizes by step and what is left out. Leaves no boot record."
)
def boot_(call: Call, *, role: str, dry_run: bool) -> None:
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
    # `write` and not `act`: acting needs the very boot record that this leaves.
    with call.company.write(role) as tx:
        composed = steps.boot_by_hand(tx, role)
        data = steps.as_json(tx, composed) if call.json else None
    call.show(data, composed.text)
    warn_if_over_budget(composed)


def _sizes(composed: steps.Boot) -> str:
    rows: list[tuple[object, ...]] = [(step.n, step.name, text.tokens(step.text)) for step in composed.steps]
    rows.append(("", f"Total, of {composed.budget}", text.tokens(composed.text)))
    left_out = [f"Left out: {entry['path']}" for entry in composed.omitted]
    return "\n".join([table(("step", "name", "tokens"), rows, ""), *left_out])


@command()
@click.argument("path", type=click.Path())
def seen(call: Call, path: str) -> None:
    """Say which roles have booted with a file as it is now.

    Example:
      orgos seen company/context/annual-plan.md
    """
    with call.read() as snap:
        path = boot_records.path_from_root(snap, path)
        roles = boot_records.who_has_seen(snap, path)
        rows = [
            (role.role, _SEEN_WORDS[role.state], snap.when(role.booted) if role.booted else None)
            for role in roles
        ]
    data = SeenJson(
        path=path,
        seen=[role.role for role in roles if role.state == "current"],
        not_seen=[role.role for role in roles if role.state != "current"],
    )
    call.show(data, table(("role", path, "last boot"), rows, "There are no roles."))
