"""One command as the shell would start it, and the reading of its options."""

import os
from collections.abc import Container, Sequence
from typing import NamedTuple

# Stands in a word for whatever only running the command would tell, such as an unset variable.
UNKNOWN = "…"


class Unreadable(Exception):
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

    @property
    def name(self) -> str:
        return self.words[0].rpartition("/")[2] if self.words else ""

    @property
    def args(self) -> tuple[str, ...]:
        return self.words[1:]

    def path(self, word: str) -> str:
        """The absolute path that a word names. It starts with UNKNOWN if its start is not known."""
        return os.path.normpath(word if word.startswith(UNKNOWN) else os.path.join(self.cwd, word))


class Options(NamedTuple):
    flags: dict[str, list[str]]
    operands: list[str]

    def has(self, *names: str) -> bool:
        return any(name in self.flags for name in names)

    def values(self, *names: str) -> list[str]:
        return [value for name in names for value in self.flags.get(name, ())]


def options(args: Sequence[str], valued: str = "", *, leading: bool = False) -> Options:
    """Split arguments as getopt does.

    `valued` lists the options that take a value, separated by spaces. With `leading`, options end at
    the first operand, as they do for a program that goes on to run another.
    """
    takes_value = valued.split()
    found = Options({}, [])
    rest = list(reversed(args))
    while rest:
        word = rest.pop()
        if word == "--":
            break
        if word.startswith("-") and word != "-":
            _take_option(word, rest, takes_value, found.flags)
            continue
        found.operands.append(word)
        if leading:
            break
    found.operands.extend(reversed(rest))
    return found


def _take_option(word: str, rest: list[str], valued: Container[str], flags: dict[str, list[str]]) -> None:
    if word.startswith("--") or word in valued:
        name, equals, value = word.partition("=")
        values = flags.setdefault(name, [])
        if equals or (name in valued and rest):
            values.append(value if equals else rest.pop())
        return
    for end, letter in enumerate(word[1:], 2):
        values = flags.setdefault(f"-{letter}", [])
        if f"-{letter}" in valued:
            values.append(word[end:] or (rest.pop() if rest else ""))
            return
