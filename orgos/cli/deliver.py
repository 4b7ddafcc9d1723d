"""`orgos deliver` and `orgos checklist`."""

import os
from pathlib import Path

import click

from orgos.cli.base import Call, command, completing, group, table, text_or_stdin
from orgos.core.state.snapshot import Snapshot
from orgos.features.deliverables import checking, document, filing, requirements, results
from orgos.files import text


@command()
@click.argument("file", type=click.Path(), required=False)
@click.option("--template", is_flag=True, help="Print the skeleton to fill in.")
@click.option("--answers", default="", metavar="ID", help="The signal that it answers, which is consumed.")
@click.option("--work", default="", type=click.Path(), metavar="FILE", help="What your checklist judges.")
def deliver(call: Call, *, file: str | None, template: bool, answers: str, work: str) -> None:
    """Hand over finished work, as one self-contained document.

    It is filed, the signal that it answers is consumed, and its next owner is
    signalled; or it is refused with all that it lacks. FILE may be - for standard input.

    Example:
      orgos deliver --template > report.md
      orgos deliver report.md --as analyst
    """
    if template:
        skeleton = document.template(with_work=_has_checklist(call))
        call.show({"template": skeleton}, skeleton)
        return
    if not file:
        raise click.UsageError("Name the FILE to deliver, or pass --template for its skeleton.")
    filed = filing.deliver(
        call.company, call.actor(), _read_text(file), file=file, answers=answers, work=work
    )
    lines = [f"Filed {filed.path}"]
    if filed.answers:
        lines.append(f"Consumed {filed.answers}")
    owners = ", ".join(filed.next_owner) or "none"
    lines.append(f"Next owner: {owners}")
    if filed.needs_founder:
        lines.append("It waits on the founder too.")
    call.show(filed._asdict(), "\n".join(lines))


@group()
def checklist() -> None:
    """Judge a piece of work by its role's checklist.

    Example:
      orgos checklist run post.md --as cmo
    """


@checklist.command("run")
@click.argument("file", type=click.Path())
@click.option(
    "--name",
    default="",
    metavar="NAME",
    shell_complete=completing(requirements.checklist_names),
    help="Try another checklist.",
)
@click.option(
    "--dry-run", is_flag=True, help="Record nothing: a failure does not count, and a pass clears nothing."
)
def run_(call: Call, *, file: str, name: str, dry_run: bool) -> None:
    """Check the work itself, and exit 1 if it fails.

    A failure goes back to its author, and the second in a row to the founder.

    Example:
      orgos checklist run post.md --as cmo
      orgos checklist run post.md --name cmo
    """
    work = _read_work(call, file)
    result = checking.run(call.company, call.identity, work, name=name, dry_run=dry_run)
    outcome = "Failed" if result.failures else "Passed"
    lines = [f"{outcome} the checklist {result.checklist}.", *(f"- {failure}" for failure in result.failures)]
    call.show(result.as_json(), "\n".join(lines))
    if result.failures:
        raise click.exceptions.Exit(1)


@checklist.command("list")
def list_(call: Call) -> None:
    """List the checklists, and the roles that each judges.

    Example:
      orgos checklist list
    """
    with call.read() as snap:
        judged = _roles_by_checklist(snap)
    rows = ((name, ", ".join(roles) or None) for name, roles in judged.items())
    if_empty = f"There is no checklist. Write one as {requirements.CHECKLISTS}/NAME.yaml."
    data = [{"name": name, "roles": roles} for name, roles in judged.items()]
    call.show(data, table(("name", "roles"), rows, if_empty))


def _roles_by_checklist(snap: Snapshot) -> dict[str, list[str]]:
    judged: dict[str, list[str]] = {name: [] for name in requirements.checklist_names(snap)}
    for role, file in snap.role_keys(requirements.RoleKeys).items():
        if file.record and file.record.checklist in judged:
            judged[file.record.checklist].append(role)
    return judged


def _read_text(file: str) -> str:
    return text_or_stdin(file) if file == "-" else text.read(Path(), file, checking.SIZE_LIMIT)


def _read_work(call: Call, file: str) -> results.Work:
    if file == "-":
        return results.Work(text=_read_text(file).strip())
    return checking.read_work(call.company.root, file)


def _has_checklist(call: Call) -> bool:
    """Whether the acting role has a checklist. With no role no company is opened, so `--template` works anywhere."""
    name = call.identity or os.environ.get("ORGOS_ROLE")
    if not name:
        return False
    with call.read() as snap:
        return bool(requirements.checklist_of(snap, snap.team.person(name)))
