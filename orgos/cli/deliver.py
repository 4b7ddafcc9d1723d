"""`orgos deliver` and `orgos checklist`."""

import os
from pathlib import Path

import click

from orgos.cli.base import Call, command, completing, group, table, text_or_stdin
from orgos.features.deliverables import checking, document, filing, requirements, results
from orgos.files import text


@command()
@click.argument("file", type=click.Path(), required=False)
@click.option("--template", is_flag=True, help="Print the skeleton to fill in.")
@click.option("--answers", default="", metavar="ID", help="The signal that it answers, which is consumed.")
@click.option("--work", default="", type=click.Path(), metavar="FILE", help="What your checklist judges.")
def deliver(call: Call, file: str | None, template: bool, answers: str, work: str) -> None:
    """Hand over finished work, as one self-contained document.

    It is filed, the signal that it answers is consumed, and its next owner is
    signalled; or it is refused with all that it lacks. FILE may be - for standard input.

    Example:
      orgos deliver --template > report.md
      orgos deliver report.md --as analyst
    """
    if template:
        skeleton = document.template(with_work=_has_checklist(call))
        return call.show({"template": skeleton}, skeleton)
    if not file:
        raise click.UsageError("Name the FILE to deliver, or pass --template for its skeleton.")
    filed = filing.deliver(call.company, call.actor(), _content(file), file, answers, work)
    lines = [
        f"Filed {filed.path}",
        f"Consumed {filed.answers}" if filed.answers else "",
        f"Next owner: {', '.join(filed.next_owner) or 'none'}",
        "It waits on the founder too." if filed.needs_founder else "",
    ]
    return call.show(filed._asdict(), "\n".join(filter(None, lines)))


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
    shell_complete=completing(requirements.checklists),
    help="Try another checklist.",
)
@click.option(
    "--dry-run", is_flag=True, help="Record nothing: a failure does not count, and a pass clears nothing."
)
def run_(call: Call, file: str, name: str, dry_run: bool) -> None:
    """Check the work itself, and exit 1 if it fails.

    A failure goes back to its author, and the second in a row to the founder.

    Example:
      orgos checklist run post.md --as cmo
      orgos checklist run post.md --name cmo
    """
    work = (
        results.Work(_content(file).strip()) if file == "-" else checking.read_work(call.company.root, file)
    )
    result = checking.run(call.company, call.identity, work, name, dry_run)
    head = f"{'Failed' if result.failures else 'Passed'} the checklist {result.checklist}."
    call.show(results.as_json(result), "\n- ".join([head, *result.failures]))
    if result.failures:
        raise click.exceptions.Exit(1)


@checklist.command("list")
def list_(call: Call) -> None:
    """List the checklists, and the roles that each judges.

    Example:
      orgos checklist list
    """
    with call.read() as snap:
        named = {
            role: file.record.checklist
            for role, file in snap.role_keys(requirements.RoleKeys).items()
            if file.record
        }
        found = {
            name: [role for role in named if named[role] == name] for name in requirements.checklists(snap)
        }
    rows = ((name, ", ".join(roles) or None) for name, roles in found.items())
    words = table(
        ("name", "roles"), rows, f"There is no checklist. Write one as {requirements.CHECKLISTS}/NAME.yaml."
    )
    call.show([{"name": name, "roles": roles} for name, roles in found.items()], words)


def _content(file: str) -> str:
    return text_or_stdin(file) if file == "-" else text.read(Path(), file, checking.LIMIT)


def _has_checklist(call: Call) -> bool:
    """The skeleton needs no company unless a role asks for it."""
    if not (name := call.identity or os.environ.get("ORGOS_ROLE")):
        return False
    with call.read() as snap:
        return bool(requirements.keys(snap, snap.team.person(name)).need().checklist)
