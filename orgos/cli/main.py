"""The table of commands, and the one place where an error is printed."""

import json
import os
import sys
from importlib import import_module

import click

from orgos.cli.base import Group, say
from orgos.core.state import clone
from orgos.files.errors import OrgosError, nearest

# Each command is the attribute of its name (with `_` after it, where that is taken) in the module beside it.
SECTIONS = {
    "Every day": {
        "brief": "brief",
        "review": "desk",
        "answer": "desk",
        "tell": "desk",
        "status": "serve",
        "dashboard": "web",
    },
    "Start": {
        "init": "start",
        "demo": "demo",
        "import": "importing",
        "check": "company",
        "doctor": "doctor",
    },
    "Work": {
        "boot": "boot",
        "signal": "signals",
        "task": "tasks",
        "deliver": "deliver",
        "checklist": "deliver",
        "decision": "decisions",
        "propose": "decisions",
        "garden": "garden",
    },
    "Knowledge": {"kb": "kb", "remember": "memory", "lesson": "memory", "state": "brief"},
    "Run": {
        "tick": "runs",
        "serve": "serve",
        "service": "serve",
        "schedule": "serve",
        "run": "runs",
        "pause": "brakes",
        "resume": "brakes",
        "context": "agents",
        "reset": "agents",
        "rehearse": "rehearsal",
        "dismiss": "brief",
    },
    "Look back": {
        "runs": "runs",
        "costs": "brakes",
        "history": "history",
        "seen": "boot",
        "attention": "desk",
        "metrics": "metrics",
        "role": "company",
    },
    "Connect": {
        "gate": "gate",
        "channel": "chat",
        "mcp": "mcp",
        "sync": "sync",
        "machine": "sync",
        "worker": "sync",
        "schema": "doctor",
        "completion": "company",
    },
}
_MODULES = {name: module for section in SECTIONS.values() for name, module in section.items()}


class _Commands(Group):
    """Imports only the command that was asked for."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _load(cmd_name) if cmd_name in _MODULES else None

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in _MODULES and not ctx.resilient_parsing:
            near = nearest(args[0], _MODULES)
            ctx.fail(f"No such command '{args[0]}'.{f' Did you mean {near!r}?' if near else ''}")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, section in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(f"{name:10}", _load(name).get_short_help_str(66)) for name in section])


def _load(name: str) -> click.Command:
    names = vars(import_module(f"orgos.cli.{_MODULES[name]}"))
    found: click.Command = names.get(f"{name}_") or names[name]
    return found


@click.group(
    "orgos",
    cls=_Commands,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.option(
    "--root",
    metavar="DIR",
    type=click.Path(),
    help="The company's folder; by default the nearest one upward.",
)
@click.version_option(package_name="orgos")
@click.pass_context
def cli(ctx: click.Context, root: str | None) -> None:
    """Run a company of AI agents from plain directories.

    Example:
      orgos demo
      orgos init acme && cd acme && orgos brief
    """
    if ctx.invoked_subcommand is None:
        try:
            clone.find_root(root)
        except OrgosError:
            click.echo(ctx.get_help())
        else:
            with _load("review").make_context("review", ["--list"], parent=ctx) as inner:
                inner.command.invoke(inner)


def run(argv: list[str]) -> int:
    try:
        if any(word != word.encode(errors="replace").decode() for word in argv):
            raise click.UsageError("An argument is not UTF-8 text. Check the terminal's encoding.")
        return cli.main(argv, "orgos", standalone_mode=False) or 0
    except click.ClickException as error:
        error.show()
        return _fail(argv, error.format_message(), error.exit_code)
    except click.Abort:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (OrgosError, OSError) as error:
        message = (
            str(error) if isinstance(error, OrgosError) else f"{error.strerror}: {error.filename or 'output'}"
        )
        say(f"orgos: {message}")
        return _fail(argv, message, 1)


def _fail(argv: list[str], message: str, code: int) -> int:
    if "--json" in argv:
        click.echo(json.dumps({"error": {"message": message}}))
    return code
