"""One command as the shell would start it, and the reading of its options."""

import os
from collections.abc import Container, Sequence
from typing import NamedTuple

# Stands in a word for whatever only running the command would tell, such as an unset variable.
UNKNOWN = "…"
# The text of a file that the gate has not read is written `…<path>`. This pattern captures the path.
UNREAD_FILE = f"{UNKNOWN}<(.*?)>"
ALL_VARIABLES = "*"  # in `Command.env`, where the whole environment is cleared


class UnreadableError(Exception):
    """The text is not shell that the gate can follow. The message says why."""


class Command(NamedTuple):
    words: tuple[str, ...]  # unquoted and expanded; empty for a bare redirect or assignment
    cwd: str
    stdin: str | None = None  # None when nothing is piped or redirected into it
    outputs: tuple[str, ...] = ()  # the files that it is redirected to
    env: tuple[tuple[str, str], ...] = ()  # variables that it sets; "" for one that it unsets
    remote: bool = False  # on another machine or in a container, where local paths mean nothing
    appends: tuple[str, ...] = ()  # those of its outputs that it adds to
    written: tuple[tuple[str, str], ...] = ()  # path and text of files that it names and the call wrote
    inputs: tuple[str, ...] = ()  # the paths of the files that are redirected into it

    @property
    def name(self) -> str:
        """The program, in lower case: on macOS, `GIT` runs git."""
        return self.words[0].rpartition("/")[2].lower() if self.words else ""

    @property
    def unversioned_name(self) -> str:
        """Such as `python` for `python3.11`."""
        return self.name.rstrip("0123456789.")

    @property
    def args(self) -> tuple[str, ...]:
        return self.words[1:]

    def path(self, word: str) -> str:
        """The absolute path that a word names. It starts with UNKNOWN if its start is not known."""
        if word.startswith(UNKNOWN):
            return os.path.normpath(word)
        return os.path.normpath(os.path.join(self.cwd, word))

    def child(self, *words: str) -> "Command":
        """A command that this one runs in its own folder, without its input, redirects and variables."""
        return self._replace(words=words, stdin=None, outputs=(), env=())


class Options(NamedTuple):
    flags: dict[str, list[str]]  # with the values that each was given
    operands: list[str]

    @property
    def first_operand(self) -> str:
        return self.operands[0] if self.operands else ""

    def has(self, *names: str) -> bool:
        return any(name in self.flags for name in names)

    def has_prefix(self, *prefixes: str) -> bool:
        return any(flag.startswith(prefixes) for flag in self.flags)

    def values_of(self, *names: str) -> list[str]:
        return [value for name in names for value in self.flags.get(name, ())]


def parse_options(
    args: Sequence[str], valued: str = "", *, leading: bool = False, last: Sequence[str] = ()
) -> Options:
    """Split arguments as getopt does.

    `valued` lists the options that take a value, separated by spaces. With `leading`, options end at
    the first operand, as they do for a program that goes on to run another. They also end after any of `last`.
    """
    takes_value = valued.split()
    options = Options(flags={}, operands=[])
    rest = list(reversed(args))  # so that the next word is popped from the end
    while rest and not (last and options.has(*last)):
        word = rest.pop()
        if word == "--":
            break
        if word.startswith("--") or word in takes_value:
            _take_whole_option(word, rest, takes_value, options)
        elif word.startswith("-") and word != "-":
            _take_letters(word, rest, takes_value, options)
        else:
            options.operands.append(word)
            if leading:
                break
    options.operands.extend(reversed(rest))
    return options


def _take_whole_option(word: str, rest: list[str], valued: Container[str], options: Options) -> None:
    """Read `--name`, `--name=value` or `--name value`."""
    name, equals, value = word.partition("=")
    values = options.flags.setdefault(name, [])
    if equals:
        values.append(value)
    elif name in valued and rest:
        values.append(rest.pop())


def _take_letters(word: str, rest: list[str], valued: Container[str], options: Options) -> None:
    """Read a cluster such as `-rf`. A letter that takes a value takes the rest of the word, or the next one."""
    for position in range(1, len(word)):
        flag = f"-{word[position]}"
        values = options.flags.setdefault(flag, [])
        if flag in valued:
            value = word[position + 1 :]
            if not value and rest:
                value = rest.pop()
            values.append(value)
            return
