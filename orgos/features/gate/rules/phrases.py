"""Patterns for commands, shared by the built-in tables and by `command:` in gates.yaml.

A phrase is a program and then words that must follow it in that order, with anything between them.
Each is a glob, and `a|b` is either.
"""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from orgos.features.gate.call_site import is_glob
from orgos.features.gate.shell.command import Command

_INTERPRETERS = ("python", "php", "node", "ruby", "sh", "bash", "zsh")
# These take -h for help. To others it may name a host (psql) or mean halt (shutdown).
_H_MEANS_HELP = "terraform tofu pulumi git gh npm pnpm yarn cargo uv twine kubectl helm vercel dbmate".split()
_DRY_RUN_OPTION = r"--?help|--version|--dry-?run(=(true|client|server))?"


def matches_table(command: Command, table: str) -> bool:
    """Whether the command matches one of the table's phrases, which have a line each."""
    words = program_words(command)
    return any(matches_phrase(words, line.split()) for line in table.strip().splitlines())


def program_words(command: Command) -> tuple[str, ...]:
    """Its words from the program's bare name on, where `python manage.py` is `manage.py`."""
    words = command.words
    if command.unversioned_name in _INTERPRETERS and command.args and not command.args[0].startswith("-"):
        words = command.args
    if not words:
        return ("",)
    return (words[0].rpartition("/")[2], *words[1:])


def matches_phrase(words: Sequence[str], phrase: Sequence[str]) -> bool:
    if not _matches_word(words[0], phrase[0].rpartition("/")[2]):
        return False
    # One iterator serves all the patterns, so each is looked for after the one before.
    rest = iter(words[1:])
    patterns = [pattern for pattern in phrase[1:] if pattern != "*"]
    return all(any(_matches_word(word, pattern) for word in rest) for pattern in patterns)


def matches_exactly(words: Sequence[str], phrase: Sequence[str]) -> bool:
    """Whether the words are the phrase's and no others, unless it ends in `*`."""
    is_open_ended = phrase[-1] == "*" and len(words) >= len(phrase) - 1
    if len(words) != len(phrase) and not is_open_ended:
        return False
    return matches_phrase(words, phrase) and all(map(_matches_word, words[1:], phrase[1:]))


def is_dry_run(command: Command) -> bool:
    """Whether it only prints help, or says what it would do."""
    args = command.args
    if args[-1:] == ("-h",) and command.name in _H_MEANS_HELP:
        return True
    return args[:1] == ("help",) or any(re.fullmatch(_DRY_RUN_OPTION, word) for word in args)


def _matches_word(word: str, pattern: str) -> bool:
    for choice in pattern.split("|"):
        if is_glob(choice):
            if fnmatchcase(word, choice):
                return True
        elif word == choice or word.startswith(choice + "="):  # an option may have its value joined to it
            return True
    return False
