"""`orgos role`."""

import os
from collections.abc import Callable
from typing import TYPE_CHECKING, TypedDict

import click

from orgos.cli.base import Call, complete_role, group, say, table
from orgos.core.state.snapshot import Snapshot
from orgos.files.errors import OrgosError

if TYPE_CHECKING:
    from orgos.features.team.plan import Plan

_dry_run = click.option("--dry-run", is_flag=True, help="Say what would change, and change nothing.")


class RoleJson(TypedDict):
    id: str
    name: str
    title: str | None
    department: str | None
    reports_to: str | None
    path: str


@group()
def role() -> None:
    """See how the roles are doing, and rename or retire one.

    Example:
      orgos role list
      orgos role show cto
    """


@role.command("list")
def list_(call: Call) -> None:
    """List the roles, with their departments and whom they report to.

    Example:
      orgos role list --json
    """
    with call.read() as snap:
        roles = [
            RoleJson(
                id=member.id,
                name=member.name,
                title=member.header.title or None,
                department=member.department or None,
                reports_to=snap.team.boss(member.id),
                path=member.path,
            )
            for member in sorted(snap.team.roles.values())
        ]
    rows = [tuple(member.values()) for member in roles]
    call.show(roles, table(tuple(RoleJson.__annotations__), rows, empty="No roles. Write one in roles/."))


@role.command()
@click.argument("name", metavar="ID", shell_complete=complete_role)
@click.option("--since", default="7d", metavar="WHEN", help="A duration or a time; by default 7d.")
def show(call: Call, name: str, since: str) -> None:
    """Show a role's scorecard for a period, against the one before.

    Example:
      orgos role show cto --since 30d
    """
    from orgos.features.team import views

    with call.read() as snap:
        card = views.gather(snap, name, since)
        parts = [views.heading(snap, card), table(("", "this period", "before"), views.rows(card), empty="")]
        if goals := views.goal_lines(snap, card):
            parts.append("\n  ".join(["Its goals:", *goals]))
        call.show(views.scorecard_json(snap, card), "\n\n".join(parts))


@role.command()
@click.argument("old", shell_complete=complete_role)
@click.argument("new")
@_dry_run
def rename(call: Call, old: str, new: str, *, dry_run: bool) -> None:
    """Give a role another id, as the founder.

    It moves the role's file and memory, and sets the keys that name it. The role keeps its past.

    Example:
      orgos role rename cmo marketer --dry-run
    """
    from orgos.features.team import plan

    _change(call, lambda snap: plan.rename(snap, old, new), dry_run=dry_run)


@role.command()
@click.argument("name", metavar="ID", shell_complete=complete_role)
@click.option(
    "--to", "heir", required=True, metavar="ROLE", shell_complete=complete_role, help="Who takes over."
)
@_dry_run
def retire(call: Call, name: str, heir: str, *, dry_run: bool) -> None:
    """Take a role off the team, as the founder.

    Another role gets its signals, tasks, jobs, goals and reports. Its file and memory stay searchable.

    Example:
      orgos role retire scout --to cpo --dry-run
    """
    from orgos.features.team import plan

    _change(call, lambda snap: plan.retire(snap, name, heir), dry_run=dry_run)


def _change(call: Call, make_plan: "Callable[[Snapshot], Plan]", *, dry_run: bool) -> None:
    from orgos.core.reports import check
    from orgos.features.team import finishing, plan_views

    arisen = []
    if dry_run:
        with call.read() as snap:
            plan = make_plan(snap)
    else:
        # The usual error tells a caller with no identity to name their role, which would be no remedy here.
        if not call.actor() and not os.environ.get("ORGOS_ROLE"):
            raise OrgosError("only the founder can change the team, at a terminal. Nothing was changed.")
        with call.write() as tx:
            tx.require_founder("change the team")
            plan = make_plan(tx)
            known = {problem.message for problem in check.problems(tx)}
            finishing.carry_out(tx, plan)
            arisen = [problem for problem in check.problems(tx) if problem.message not in known]
    call.show(plan_views.as_json(plan, dry_run=dry_run), plan_views.describe(plan, dry_run=dry_run))
    for problem in arisen:
        say(f"Left for you: {problem}")
