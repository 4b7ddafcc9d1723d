"""Prints, a line each, all that a user's script can name: commands, options, routes, MCP tools and `Client`.

It uses nothing that an earlier release lacks. With a release's own Python it makes that release's list:

    python tests/public_surface.py COMPANY > tests/released/format-N/surface.txt
"""

import asyncio
import inspect
import sys

import click

import orgos
from orgos import opening
from orgos.cli.main import cli
from orgos.mcp import server
from orgos.web import actions, site

# A line that starts so is a demand on the caller, so a later release may have fewer of them, and no more.
REQUIRED = "required: "


def command_lines(command, context):
    path = context.command_path
    yield path
    arguments = [parameter for parameter in command.params if isinstance(parameter, click.Argument)]
    for parameter in command.params:
        if parameter in arguments:
            names = [f"ARGUMENT-{arguments.index(parameter) + 1}"]
        else:
            value = "" if parameter.is_flag else " VALUE"
            names = [name + value for name in (*parameter.opts, *parameter.secondary_opts)]
        yield from (f"{path} {name}" for name in names)
        yield from (f"{path} {names[0]} = {choice}" for choice in getattr(parameter.type, "choices", ()))
        if parameter.multiple or parameter.nargs == -1:
            yield f"{path} {names[0]} ..."
        if parameter.required:
            yield f"{REQUIRED}{path} {names[0]}"
    if isinstance(command, click.Group):
        for name in command.list_commands(context):
            inner = command.get_command(context, name)
            yield from command_lines(inner, click.Context(inner, context, name))


def tool_lines(root):
    for tool in asyncio.run(server.build(opening.open_company(root), "cto").list_tools()):
        yield f"mcp {tool.name}"
        yield from (f"mcp {tool.name} {name}" for name in tool.input_schema.get("properties", ()))
        yield from (f"{REQUIRED}mcp {tool.name} {name}" for name in tool.input_schema.get("required", ()))


def client_lines():
    for name, method in vars(orgos.Client).items():
        if name == "__init__" or not name.startswith("_"):
            yield f"Client.{name}"
            for position, parameter in enumerate(list(inspect.signature(method).parameters.values())[1:]):
                place = "keyword" if parameter.kind is parameter.KEYWORD_ONLY else position + 1
                yield f"Client.{name} {place} {parameter.name}"
                if parameter.default is parameter.empty:
                    yield f"{REQUIRED}Client.{name} {place} {parameter.name}"


def lines(root):
    return [
        *command_lines(cli, click.Context(cli, info_name="orgos")),
        *(f"GET {path}" for path in site.PAGES),
        *(f"POST /do/{name}" for name in actions.ACTIONS),
        *tool_lines(root),
        *client_lines(),
    ]


if __name__ == "__main__":
    print("\n".join(lines(sys.argv[1])))
