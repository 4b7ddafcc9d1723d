"""Parsing a command and running it, and the help."""

from collections.abc import Callable, Iterable

import click

from orgos.cli import failures
from orgos.cli.base import Call, Group, command
from orgos.cli.commands import FIRST_WEEK, LOADERS, SECTIONS
from orgos.core.state import clone
from orgos.files.errors import OrgosError, nearest

_SUMMARY_LENGTH = 64  # what is left of a line of help beside a command's name


@command("help")
@click.argument("words", metavar="[COMMAND]...", nargs=-1)
def help_(call: Call, words: tuple[str, ...]) -> None:
    """List every command, or explain one.

    Example:
      orgos help
      orgos help signal send
    """
    context = click.get_current_context().find_root()
    for word in words:
        if not isinstance(context.command, click.Group):
            context.fail(f"'{context.command_path}' has no verb '{word}'.")
        _, named, _ = context.command.resolve_command(context, [word])
        assert named
        context = named.context_class(named, parent=context, info_name=word)
    page = context.get_help() if words else _every_command(context.make_formatter())
    call.show({"help": page}, page)


_LOADERS: dict[str, Callable[[], click.Command]] = {**LOADERS, "help": lambda: help_}


def _every_command(formatter: click.HelpFormatter) -> str:
    for title, section in SECTIONS.items():
        _write_commands(formatter, title, section)
    formatter.write_paragraph()
    formatter.write_text("`orgos help COMMAND` explains one, with an example.")
    return formatter.getvalue()


def _write_commands(formatter: click.HelpFormatter, title: str, names: Iterable[str]) -> None:
    # Padded, so that the summaries line up across the sections.
    rows = [(f"{name:10}", LOADERS[name]().get_short_help_str(_SUMMARY_LENGTH)) for name in names]
    with formatter.section(title):
        formatter.write_dl(rows)


class _Commands(Group):
    """Imports only the command that was asked for."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_LOADERS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        load = _LOADERS.get(cmd_name)
        return load() if load else None

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name = args[0]
        if name not in _LOADERS and not ctx.resilient_parsing:
            near = nearest(name, _LOADERS)
            hint = f" Did you mean '{near}'?" if near else " `orgos help` lists them all."
            ctx.fail(f"No such command '{name}'.{hint}")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        _write_commands(formatter, "Your first week", FIRST_WEEK)


@click.group(
    "orgos",
    cls=_Commands,
    invoke_without_command=True,
    epilog="`orgos help` lists every command, and `orgos help COMMAND` explains one.",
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
    """Run a company of AI agents from plain directories."""
    if ctx.invoked_subcommand is not None:
        return
    # With no command: inside a company what waits on the founder, and anywhere else the help.
    try:
        clone.find_root(root)
    except OrgosError:
        click.echo(ctx.get_help())
        return
    review = LOADERS["review"]()
    with review.make_context("review", ["--list"], parent=ctx) as inner:
        review.invoke(inner)


def run(argv: list[str]) -> int:
    """Run one command, and give its exit code."""
    return failures.reporting(argv, lambda: _parse_and_run(argv))


def _parse_and_run(argv: list[str]) -> int:
    try:
        if any(word != word.encode(errors="replace").decode() for word in argv):
            raise click.UsageError("An argument is not UTF-8 text. Check the terminal's encoding.")
        # `obj` is for `base.run_command`.
        return cli.main(argv, "orgos", standalone_mode=False, obj=run) or 0
    except click.ClickException as error:
        error.show()
        failures.print_json_error(argv, error.format_message())
        return error.exit_code
    except click.Abort:
        return failures.INTERRUPTED
