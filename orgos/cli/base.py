"""What every command shares: `--root`, `--as` and `--json`, who is acting, and printing."""

import inspect
import json
import os
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from functools import cached_property
from typing import Any, TypeVar
from unicodedata import east_asian_width

import click

from orgos import opening
from orgos.cli import colours
from orgos.core.company import Company
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.files import text
from orgos.files.errors import OrgosError

_STDIN_LIMIT = 16 * text.MIB
_CELL_WIDTH = 120
# Verbs that people and models try first, and the ones that they mean.
_SYNONYMS = {"create": "add", "new": "add", "ls": "list", "view": "show"}

# click gives each command its own arguments, so nothing more can be said of its function.
_Callback = TypeVar("_Callback", bound=Callable[..., object])


class Call:
    """The first argument of every command."""

    def __init__(self, root: str | None, identity: str | None, *, as_json: bool) -> None:
        self.root = root
        self.identity = identity
        self.json = as_json

    @cached_property
    def company(self) -> Company:
        return opening.open_company(self.root)

    @property
    def reader(self) -> str:
        """The role that reads what is printed, if one is named."""
        return self.identity or os.environ.get("ORGOS_ROLE", "")

    def read(self) -> AbstractContextManager[Snapshot]:
        return self.company.read()

    def write(self) -> AbstractContextManager[Transaction]:
        return self.company.write(self.identity)

    def act(self) -> AbstractContextManager[Transaction]:
        return self.company.act(self.actor())

    @property
    def is_anonymous(self) -> bool:
        return not (self.identity or os.environ.get("ORGOS_ROLE") or os.environ.get("ORGOS_RUN"))

    def actor(self) -> str | None:
        """The identity given. With none, a person at a terminal is asked whether they are the founder."""
        # The company is opened first, so that outside one the error comes before the question.
        if (
            self.is_anonymous
            and self.company
            and is_interactive()
            and click.confirm("Act as founder?", err=True)
        ):
            self.identity = FOUNDER
        return self.identity

    def show(self, data: object, words: str) -> None:
        """Print the result: `data` under --json, and otherwise `words`. Pass a function for costly data."""
        if self.json:
            click.echo(json.dumps(data() if callable(data) else data, ensure_ascii=False, indent=2))
        elif words:
            safe = words if isinstance(words, Styled) else text.printable(words)
            click.echo(safe.rstrip("\n"))


class Styled(str):
    """Text that is safe already, with orgos's own colours in it."""


class Command(click.Command):
    """Adds the shared options, and passes them as a `Call`. The docstring ends in `Example:` and its lines."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.help = _keep_examples(self.help)
        self.params += [
            click.Option(["--json", "as_json"], is_flag=True, help="Print the result as JSON."),
            click.Option(
                ["--as", "identity"], metavar="ROLE", help="Who acts.", shell_complete=complete_role
            ),
            click.Option(["--root"], metavar="DIR", type=click.Path(), help="The company's folder."),
        ]

    def invoke(self, ctx: click.Context) -> Any:
        options = dict(ctx.params)
        # The shared options may also stand before the verb, and `--root` before the command.
        outer = ctx.parent.params if ctx.parent else {}
        call = Call(
            root=options.pop("root") or outer.get("root") or ctx.find_root().params.get("root"),
            identity=options.pop("identity") or outer.get("identity"),
            as_json=options.pop("as_json") or bool(outer.get("as_json")),
        )
        assert self.callback
        return ctx.invoke(self.callback, call, **options)


class Group(click.Group):
    command_class = Command

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.help = _keep_examples(self.help)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return self.commands.get(cmd_name) or self.commands.get(_SYNONYMS.get(cmd_name, ""))


class Listing(Command, Group):
    """A command that also has verbs, as `runs` has `runs show`."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, invoke_without_command=True, no_args_is_help=False, **kwargs)

    def invoke(self, ctx: click.Context) -> Any:
        # click keeps the verb here, and has no public way to tell that one follows.
        if not ctx._protected_args:
            return super().invoke(ctx)
        name, verb, rest = self.resolve_command(ctx, [*ctx._protected_args, *ctx.args])
        assert verb
        with verb.make_context(name, rest, parent=ctx) as inner:
            return verb.invoke(inner)


def command(name: str | None = None) -> Callable[[_Callback], Command]:
    return click.command(name, cls=Command)


def group(name: str | None = None) -> Callable[[_Callback], Group]:
    return click.group(name, cls=Group)


def run_command(argv: list[str]) -> int:
    """Run another command from inside one, as if it were typed, and give its exit code."""
    # Handed down by `main.run`, which no command may import: it imports them.
    run: Callable[[list[str]], int] = click.get_current_context().obj
    return run(argv)


def is_interactive() -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()


def say(message: str) -> None:
    """A message beside the result, on standard error."""
    click.echo(text.printable(message), err=True)


def text_or_stdin(value: str) -> str:
    """An option's text, where `-` stands for standard input."""
    if value != "-":
        return value
    data = sys.stdin.buffer.read(_STDIN_LIMIT + 1)
    if len(data) > _STDIN_LIMIT:
        raise OrgosError("standard input is over the limit of 16 MiB. Put it in a file, and name that.")
    try:
        return data.decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError:
        raise OrgosError("standard input is not UTF-8 text. Convert it to UTF-8.") from None


def table(head: Sequence[str], rows: Iterable[Sequence[object]], empty: str) -> str:
    """Aligned columns, with `-` for None. `empty` says what to do where there are no rows."""
    body = list(rows)
    if not body:
        return empty
    columns = map(_column, zip([name.upper() for name in head], *body, strict=True))
    return "\n".join("  ".join(row).rstrip() for row in zip(*columns, strict=True))


def markdown(page: str) -> Styled:
    return Styled(colours.of_markdown(page))


def completing(
    names: Callable[[Snapshot], Iterable[str]],
) -> Callable[[click.Context, click.Parameter, str], list[str]]:
    """Shell completion from the company's own ids."""

    def complete(ctx: click.Context, param: click.Parameter, typed: str) -> list[str]:
        try:
            with opening.open_company(ctx.params.get("root")).read() as snap:
                return sorted(name for name in names(snap) if name.startswith(typed))
        except OrgosError:
            return []

    return complete


complete_role = completing(lambda snap: snap.team.roles)


def _keep_examples(help: str | None) -> str | None:
    """click would rewrap the example's lines."""
    if not help:
        return help
    return re.sub(r"\n\n(Examples?:\n)", "\n\n\b\n\\1", inspect.cleandoc(help))


def _column(values: Sequence[object]) -> list[str]:
    """Cells of one width. Plain ASCII is told for the whole column at once: thousands of rows would feel it."""
    cells = ["-" if value is None else str(value) for value in values]
    joined = "".join(cells)
    width = max(map(len, cells))
    if joined.isascii() and joined.isprintable() and width <= _CELL_WIDTH:
        return [cell.ljust(width) for cell in cells]
    cells = [text.one_line(cell, _CELL_WIDTH) for cell in cells]
    widths = [_width_on_screen(cell) for cell in cells]
    width = max(widths)
    return [cell + " " * (width - own) for cell, own in zip(cells, widths, strict=True)]


def _width_on_screen(cell: str) -> int:
    """CJK characters and emoji take two columns."""
    if cell.isascii():
        return len(cell)
    return len(cell) + sum(east_asian_width(character) in "WF" for character in cell)
