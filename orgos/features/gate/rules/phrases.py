"""Patterns for commands, shared by the built-in tables and by `command:` in gates.yaml.

A phrase is a program and then words that must follow it in that order, with anything between them.
Each is a glob, and `a|b` is either.
"""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from orgos.features.gate.place import is_glob
from orgos.features.gate.shell.command import Command

_RUNNERS = ("python", "php", "node", "ruby", "sh", "bash", "zsh")
# To others, -h is a host or a halt.
_SHORT_HELP = "terraform tofu pulumi git gh npm pnpm yarn cargo uv twine kubectl helm vercel dbmate"


def says_any(command: Command, table: str) -> bool:
    """Whether the command matches a line of the table."""
    words = program_words(command)
    return any(says(words, line.split()) for line in table.strip().splitlines())


def program_words(command: Command) -> tuple[str, ...]:
    """Its words from the program's bare name on, where `python manage.py` is `manage.py`."""
    words = command.words
    if command.name.rstrip("0123456789.") in _RUNNERS and command.args and command.args[0][:1] != "-":
        words = command.args
    return (words[0].rpartition("/")[2], *words[1:]) if words else ("",)


def says(words: Sequence[str], phrase: Sequence[str]) -> bool:
    if not fits(words[0], phrase[0].rpartition("/")[2]):
        return False
    rest = iter(words[1:])
    return all(any(fits(word, wanted) for word in rest) for wanted in phrase[1:] if wanted != "*")


def fits(word: str, pattern: str) -> bool:
    return any(
        fnmatchcase(word, choice) if is_glob(choice) else word == choice or word.startswith(choice + "=")
        for choice in pattern.split("|")
    )


def is_rehearsal(command: Command) -> bool:
    """Whether it only prints help, or says what it would do."""
    pattern = r"--?help|--version|--dry-?run(=(true|client|server))?"
    if command.args[-1:] == ("-h",) and command.name in _SHORT_HELP.split():
        return True
    return command.args[:1] == ("help",) or any(re.fullmatch(pattern, word) for word in command.args)
