"""What every command shares: `--root`, `--as` and `--json`, who is acting, and printing."""

import inspect
import json
import os
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from functools import cached_property
from typing import Any

import click

from orgos import app
from orgos.core.company import Company
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.files import text
from orgos.files.errors import OrgosError


class Call:
    """The first argument of every command."""

    def __init__(self, root: str | None, identity: str | None, as_json: bool) -> None:
        self.root, self.identity, self.json = root, identity, as_json

    @cached_property
    def company(self) -> Company:
        return app.open_company(self.root)

    def read(self) -> AbstractContextManager[Snapshot]:
        return self.company.read()

    def write(self) -> AbstractContextManager[Transaction]:
        return self.company.write(self.identity)

    def act(self) -> AbstractContextManager[Transaction]:
        return self.company.act(self.actor())

    def actor(self) -> str | None:
        """The identity given. With none, a person at a terminal is asked whether they are the founder."""
        anonymous = not (self.identity or os.environ.get("ORGOS_ROLE") or os.environ.get("ORGOS_RUN"))
        if anonymous and self.company and is_interactive() and click.confirm("Act as founder?", err=True):
            self.identity = FOUNDER
        return self.identity

    def show(self, data: Any, words: str) -> None:
        """Print the result: `data` under --json, and otherwise `words`. Pass a function for costly data."""
        if self.json:
            click.echo(json.dumps(data() if callable(data) else data, ensure_ascii=False, indent=2))
        elif words:
            click.echo(
                words.rstrip("\n") if isinstance(words, Styled) else text.printable(words).rstrip("\n")
            )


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
        given, outer = dict(ctx.params), ctx.parent.params if ctx.parent else {}
        root = given.pop("root") or outer.get("root") or ctx.find_root().params.get("root")
        call = Call(
            root,
            given.pop("identity") or outer.get("identity"),
            given.pop("as_json") or bool(outer.get("as_json")),
        )
        assert self.callback
        return ctx.invoke(self.callback, call, **given)


class Group(click.Group):
    command_class = Command

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.help = _keep_examples(self.help)


class Listing(Command, Group):
    """A command that also has verbs, as `runs` has `runs show`."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, invoke_without_command=True, no_args_is_help=False, **kwargs)

    def invoke(self, ctx: click.Context) -> Any:
        if not ctx._protected_args:
            return super().invoke(ctx)
        name, verb, rest = self.resolve_command(ctx, [*ctx._protected_args, *ctx.args])
        assert verb
        with verb.make_context(name, rest, parent=ctx) as inner:
            return verb.invoke(inner)


def command(name: str | None = None) -> Callable[[Callable[..., Any]], Command]:
    return click.command(name, cls=Command)


def group(name: str | None = None) -> Callable[[Callable[..., Any]], Group]:
    return click.group(name, cls=Group)


def is_interactive() -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()


def say(message: str) -> None:
    """A message beside the result, on standard error."""
    click.echo(text.printable(message), err=True)


def text_or_stdin(given: str) -> str:
    """An option's text, where `-` stands for standard input."""
    if given != "-":
        return given
    data = sys.stdin.buffer.read(16 * text.MIB + 1)
    if len(data) > 16 * text.MIB:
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
    """Colour for a terminal; anywhere else the Markdown itself."""
    page = text.printable(page)
    if sys.stdout.isatty() and not os.environ.get("NO_COLOR"):
        page = re.sub(r"`([^`\n]+)`", lambda code: click.style(code[1], fg="cyan"), page)
        page = re.sub(r"(?<=🔴 )\*\*(.+?)\*\*", lambda bold: click.style(bold[1], fg="red", bold=True), page)
        page = re.sub(
            r"(?<=🟡 )\*\*(.+?)\*\*", lambda bold: click.style(bold[1], fg="yellow", bold=True), page
        )
        page = re.sub(r"\*\*(.+?)\*\*", lambda bold: click.style(bold[1], bold=True), page)
        page = re.sub(r"(?m)^#+ (.*)", lambda head: click.style(head[1], bold=True, underline=True), page)
    return Styled(page)


def completing(
    names: Callable[[Snapshot], Iterable[str]],
) -> Callable[[click.Context, click.Parameter, str], list[str]]:
    """Shell completion from the company's own ids."""

    def complete(ctx: click.Context, param: click.Parameter, typed: str) -> list[str]:
        try:
            with app.open_company(ctx.params.get("root")).read() as snap:
                return sorted(name for name in names(snap) if name.startswith(typed))
        except OrgosError:
            return []

    return complete


complete_role = completing(lambda snap: snap.team.roles)


def _keep_examples(help: str | None) -> str | None:
    """click would rewrap the example's lines."""
    return help and re.sub(r"\n\n(Examples?:\n)", "\n\n\b\n\\1", inspect.cleandoc(help))


def _column(values: Sequence[object]) -> list[str]:
    """Cells of one width. Plain ASCII is told for the whole column at once: thousands of rows would feel it."""
    cells = ["-" if value is None else str(value) for value in values]
    whole, width = "".join(cells), max(map(len, cells))
    if whole.isascii() and whole.isprintable() and width <= 120:
        return [cell.ljust(width) for cell in cells]
    from unicodedata import east_asian_width

    cells = [text.one_line(cell, 120) for cell in cells]
    widths = [len(c) if c.isascii() else sum(1 + (east_asian_width(x) in "WF") for x in c) for c in cells]
    width = max(widths)
    return [cell + " " * (width - own) for cell, own in zip(cells, widths, strict=True)]
