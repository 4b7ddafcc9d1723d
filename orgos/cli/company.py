"""`orgos check`, `orgos role` and `orgos completion`."""

import click

from orgos.cli.base import Call, command, group, table
from orgos.core.reports import check
from orgos.files.text import count


@command("check")
def check_(call: Call) -> None:
    """Report every problem in the company's files.

    Exits 1 if any is an error.

    Example:
      orgos check
    """
    with call.read() as snap:
        problems = check.problems(snap)
    errors = sum(problem.severity == "error" for problem in problems)
    lines = [str(problem._replace(message=f"{problem.severity}: {problem.message}")) for problem in problems]
    total = (
        f"{count(errors, 'error')}, {count(len(problems) - errors, 'warning')}."
        if problems
        else "No problems."
    )
    call.show({"problems": [problem._asdict() for problem in problems]}, "\n".join([*lines, total]))
    click.get_current_context().exit(bool(errors))


@group()
def role() -> None:
    """Look at the roles.

    Example:
      orgos role list
    """


@role.command("list")
def list_(call: Call) -> None:
    """List the roles, with their departments and whom they report to.

    Example:
      orgos role list --json
    """
    with call.read() as snap:
        team = snap.team
        rows = [
            (r.id, r.name, r.header.title or None, r.department or None, team.boss(r.id), r.path)
            for r in sorted(team.roles.values())
        ]
    head = ("id", "name", "title", "department", "reports_to", "path")
    call.show(
        [dict(zip(head, row, strict=True)) for row in rows],
        table(head, rows, "No roles. Write one in roles/."),
    )


@command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(call: Call, shell: str) -> None:
    """Print the script that completes commands, roles and ids.

    Example:
      eval "$(orgos completion bash)"
    """
    from click.shell_completion import get_completion_class

    completer = get_completion_class(shell)
    assert completer
    script = completer(
        click.get_current_context().find_root().command, {}, "orgos", "_ORGOS_COMPLETE"
    ).source()
    call.show({"script": script}, script)
