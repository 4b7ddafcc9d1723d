"""What a few commands print, so that `$(mktemp -d)` or `echo 'drop table x' | psql` can be followed."""

import os
import re
from collections.abc import Mapping

from orgos.features.gate.shell import find
from orgos.features.gate.shell.command import UNKNOWN, Command, parse_options

# They print at most what they were given, so the gate assumes that they print all of it.
_FILTERS = ("cat", "tee", "sort", "uniq", "head", "tail", "grep")
# Their output is evaluated to set up a shell, and only sets variables and functions.
_SHELL_SETUP = (
    "ssh-agent pyenv rbenv nodenv direnv conda mamba micromamba brew fnm mise asdf opam starship zoxide "
    "dircolors minikube docker-machine keychain luarocks"
).split()
_DO_NOTHING = ":"  # the shell's empty command, so that `eval "$(ssh-agent)"` is not held as unreadable
_PRINTF_SLOT = r"%[sbdq]"


def printed_by(command: Command, files: Mapping[str, str]) -> str:
    """The command's output, or UNKNOWN. `files` holds what the same text wrote earlier, by path."""
    name = command.name
    if name == "echo":
        return _echo(command.args)
    if name == "printf" and command.args:
        return _printf(command.args[0], list(command.args[1:]))
    if name == "cat" and (operands := parse_options(command.args).operands) not in ([], ["-"]):
        return "".join(file_text(command.path(operand), files) for operand in operands)
    if name in _FILTERS:
        return command.stdin or UNKNOWN
    if name == "find":
        return "\n".join(find.selected_globs(command)) or find.SCRATCH_PATH
    if _sets_up_a_shell(command):
        return _DO_NOTHING
    return _printed_path(command)


def file_text(path: str, files: Mapping[str, str]) -> str:
    """The text that the same call wrote to a file, or else the UNREAD_FILE marker with its path."""
    return files.get(path, f"{UNKNOWN}<{path}>")


def _echo(args: tuple[str, ...]) -> str:
    if args and args[0] in ("-n", "-e", "-ne", "-en"):
        args = args[1:]
    return " ".join(args).replace("\\n", "\n") + "\n"


def _printf(template: str, values: list[str]) -> str:
    def next_value(_: re.Match[str]) -> str:
        return values.pop(0) if values else ""

    text, slots = re.subn(_PRINTF_SLOT, next_value, template)
    # printf repeats its template until the values run out.
    while values and slots:
        text += re.sub(_PRINTF_SLOT, next_value, template)
    # A NUL becomes a line break, so that `xargs -0` gets separate words.
    return text.replace("\\n", "\n").replace("\\0", "\n")


def _sets_up_a_shell(command: Command) -> bool:
    args = command.args
    return command.name in _SHELL_SETUP or "completion" in args or "shellenv" in args or args[:1] == ("env",)


def _printed_path(command: Command) -> str:
    if command.name == "mktemp":
        return "/tmp/tmp.XXXXXXXXXX"
    if command.name == "pwd" or command.words == ("git", "rev-parse", "--show-toplevel"):
        return command.cwd
    match command.name, parse_options(command.args).operands:
        case "which" | "command", [program]:
            return program
        case "realpath" | "readlink", [path]:
            return command.path(path)
        case "ls", [glob] if "*" in glob:
            return glob
        case "dirname", [path] if UNKNOWN not in path:
            return os.path.dirname(path) or "."
    return UNKNOWN
