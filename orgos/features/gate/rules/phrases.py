"""Patterns for commands, shared by the built-in tables and by `command:` in gates.yaml.

A phrase is a program and then words that must follow it in that order, with anything between them.
Each is a glob, and `a|b` is either.
"""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from itertools import pairwise

from orgos.features.gate.call_site import is_glob
from orgos.features.gate.shell.command import Command

_INTERPRETERS = ("python", "php", "node", "ruby", "sh", "bash", "zsh")
# These take -h for help. To others it may name a host (psql) or mean halt (shutdown).
_H_MEANS_HELP = "terraform tofu pulumi git gh npm pnpm yarn cargo uv twine kubectl helm vercel dbmate".split()
# To any other, `help` may be a file, a database, an address, or the first of several targets.
_HAS_HELP_COMMAND = [
    *_H_MEANS_HELP,
    *"docker podman oc aws gcloud gsutil az heroku fly flyctl gem poetry rclone netlify firebase glab".split(),
    *"manage.py django-admin artisan mix dotnet supabase wp vagrant zfs zpool".split(),
]
# On macOS these take an option after their first operand for one more operand. Without operands they do no harm.
_NO_DRY_RUN = "rm unlink rmdir shred mv cp ln tee truncate dd chmod chown chgrp".split()
# The word after one of these is its value, whatever it looks like.
_TAKE_TEXT = "-m -s -c -e -o --message --subject --title --notes --body --exclude --push-option".split()
_DRY_RUN_OPTION = r"--?help|--dry-?run(=(true|client|server))?"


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
    return (words[0].rpartition("/")[2].lower(), *words[1:])


def matches_phrase(words: Sequence[str], phrase: Sequence[str]) -> bool:
    if not _matches_word(words[0], phrase[0].rpartition("/")[2].lower()):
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
    name = command.name
    args = command.args
    if name in _NO_DRY_RUN:
        return False
    if (args[-1:] == ("-h",) and name in _H_MEANS_HELP) or (
        args[:1] == ("help",) and name in _HAS_HELP_COMMAND
    ):
        return True
    before, after = _split_at_dashes(args)
    # After `--` a word is an operand, unless it goes to a script. npm keeps what comes before from the script.
    options = before
    if name == "npm" and before[:1] in (("run",), ("run-script",)):
        options = after
    elif name in ("pnpm", "yarn", "bun"):
        options = before + after
    if options[-1:] == ("--version",):  # anywhere else it may have a value, as in `cargo yank --version 1.0`
        options = (*options[:-1], "--help")
    pairs = pairwise(("", *options))
    return any(re.fullmatch(_DRY_RUN_OPTION, word) and previous not in _TAKE_TEXT for previous, word in pairs)


def _split_at_dashes(args: tuple[str, ...]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    if "--" not in args:
        return args, ()
    at = args.index("--")
    return args[:at], args[at + 1 :]


def _matches_word(word: str, pattern: str) -> bool:
    for choice in pattern.split("|"):
        if is_glob(choice):
            if fnmatchcase(word, choice):
                return True
        elif word == choice or word.startswith(choice + "="):  # an option may have its value joined to it
            return True
    return False
