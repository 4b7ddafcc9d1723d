"""`orgos check` and `orgos completion`."""

import click

from orgos.cli.base import Call, command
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
        problems = check.thorough(snap)
    errors = sum(problem.severity == "error" for problem in problems)
    lines = [str(problem._replace(message=f"{problem.severity}: {problem.message}")) for problem in problems]
    warnings = len(problems) - errors
    total = f"{count(errors, 'error')}, {count(warnings, 'warning')}." if problems else "No problems."
    call.show({"problems": [problem.as_json() for problem in problems]}, "\n".join([*lines, total]))
    click.get_current_context().exit(1 if errors else 0)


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
    program = click.get_current_context().find_root().command
    script = completer(program, ctx_args={}, prog_name="orgos", complete_var="_ORGOS_COMPLETE").source()
    call.show({"script": script}, script)
