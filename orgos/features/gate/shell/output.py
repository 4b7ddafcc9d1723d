"""What a few commands print, so that `$(mktemp -d)` or `echo 'drop table x' | psql` can be followed."""

import os
import re
from collections.abc import Mapping

from orgos.features.gate.shell import find
from orgos.features.gate.shell.command import UNKNOWN, Command, options

# Their output is evaluated to set up a shell, and only sets variables and functions.
_SHELL_SETUP = (
    "ssh-agent pyenv rbenv nodenv direnv conda mamba micromamba brew fnm mise asdf opam starship zoxide "
    "dircolors minikube docker-machine keychain luarocks"
)


def printed(command: Command, files: Mapping[str, str]) -> str:
    """The command's output, or UNKNOWN. `files` holds what the same text wrote earlier, by path."""
    name, args = command.name, command.args
    if name == "echo":
        words = args[1:] if args and args[0] in ("-n", "-e", "-ne", "-en") else args
        return " ".join(words).replace("\\n", "\n") + "\n"
    if name == "printf" and args:
        return _printf(args[0], list(args[1:]))
    if name == "cat" and (names := options(args).operands) not in ([], ["-"]):
        return "".join(contents(command.path(word), files) for word in names)
    if name in ("cat", "tee", "sort", "uniq", "head", "tail", "grep"):  # at most what they were given
        return command.stdin or UNKNOWN
    if name == "find":
        return "\n".join(find.selection(command)) or f"{UNKNOWN}/.tmp"
    if name in _SHELL_SETUP.split() or {"completion", "shellenv"} & set(args) or args[:1] == ("env",):
        return ":"
    return _path(command)


def contents(path: str, files: Mapping[str, str]) -> str:
    """A file's text. One that is not written by the text itself is named, as `…<path>`."""
    return files.get(path, f"{UNKNOWN}<{path}>")


def _printf(form: str, values: list[str]) -> str:
    def fill(_: re.Match[str]) -> str:
        return values.pop(0) if values else ""

    text, slots = re.subn(r"%[sbdq]", fill, form)
    while values and slots:
        text += re.sub(r"%[sbdq]", fill, form)
    return text.replace("\\n", "\n").replace("\\0", "\n")


def _path(command: Command) -> str:
    name, operands = command.name, options(command.args).operands
    if name == "mktemp":
        return "/tmp/tmp.XXXXXXXXXX"
    if name == "pwd" or command.words == ("git", "rev-parse", "--show-toplevel"):
        return command.cwd
    if len(operands) != 1:
        return UNKNOWN
    if name in ("which", "command"):
        return operands[0]
    if name in ("realpath", "readlink"):
        return command.path(operands[0])
    if name == "ls":
        return operands[0] if "*" in operands[0] else UNKNOWN
    if name == "dirname" and UNKNOWN not in operands[0]:
        return os.path.dirname(operands[0]) or "."
    return UNKNOWN
