"""Prints docs/commands.md from the commands' own help: make docs"""

import click

from orgos.cli.main import cli

SHARED = {"as_json", "identity", "root", "help"}
HEAD = """\
# Commands

Generated from `--help` by `make docs`. Every command also takes these, after the verb:

| Option | Meaning |
|---|---|
| `--root DIR` | The company. By default `ORGOS_ROOT`, else the nearest one upward. |
| `--as ROLE` | Who acts. By default `ORGOS_ROLE`, which allows no other. With neither, a terminal asks. |
| `--json` | The result as JSON, and a failure as `{"error": {"message": ...}}`. |

Results go to standard output and messages to standard error. Exit 0 is success, 1 a refusal or a found error, and
2 wrong usage. A unique prefix serves as an id. `ORGOS_NOW` sets the clock, and `ORGOS_MACHINE` names this clone.
"""


def commands(group=cli, parent=None):
    context = parent or click.Context(cli, info_name="orgos")
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        inner = click.Context(command, context, name)
        if not command.hidden:
            yield inner
        if isinstance(command, click.Group):
            yield from commands(command, inner)


def page():
    parts = [HEAD]
    for context in commands():
        command = context.command
        if isinstance(command, click.Group) and not command.invoke_without_command:
            continue
        about, _, example = command.help.replace("\b\n", "").partition("\n\nExample")
        pieces = [] if isinstance(command, click.Group) else command.collect_usage_pieces(context)[1:]
        usage = " ".join(pieces).replace("[[", "[").replace("]]", "]")  # older click doubles them
        options = (option.get_help_record(context) for option in command.params if option.name not in SHARED)
        listed = "".join(
            f"- `{record[0]}`: {record[1]}\n" for record in options if record and record[0].startswith("-")
        )
        lines = "\n".join(line.strip() for line in example.splitlines()[1:])
        heading = f"{context.command_path} {usage}".strip()
        parts += [f"## `{heading}`\n", f"{about}\n", *[listed] * bool(listed), f"```sh\n{lines}\n```\n"]
    return "\n".join(parts)


if __name__ == "__main__":
    print(page(), end="")
