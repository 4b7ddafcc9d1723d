"""`find` as a source of paths: what it selects, and what it does to them."""

import os
from collections.abc import Iterator
from itertools import pairwise, takewhile

from orgos.features.gate.shell.command import UNKNOWN, Command

_NAMES = ("-name", "-iname", "-path", "-ipath", "-wholename")
_ACTIONS = ("-exec", "-execdir", "-ok", "-okdir")


def selection(command: Command) -> list[str]:
    """Globs that stand for what it finds, such as `src/**/*.pyc`."""
    args = [word for word in command.args if word not in ("-H", "-L", "-P")]
    starts = list(takewhile(lambda word: not word.startswith(("-", "(", "!")), args))
    tests = list(takewhile(lambda word: word not in (*_ACTIONS, "-delete"), args[len(starts) :]))
    names = [
        os.path.basename(tests[at + 1].removesuffix("/*"))
        for at, word in enumerate(tests[:-1])
        if word in _NAMES and tests[at - 1 : at] not in (["!"], ["-not"]) and not _skipped(tests[at + 2 :])
    ]
    if "-empty" in tests:
        return []
    between = "" if ("-maxdepth", "1") in pairwise(tests) else "**/"
    return [f"{start}/{between}{name}" for start in starts or ["."] for name in names or ["*"]]


def _skipped(after: list[str]) -> bool:
    return after[:2] == ["-prune", "-o"]


def actions(command: Command) -> Iterator[Command]:
    """The commands that it runs on what it finds, with `-delete` as an `rm`."""
    bare = command._replace(stdin=None, outputs=(), env=())
    found = selection(command)
    for at, word in enumerate(command.args):
        if word == "-delete":
            yield bare._replace(words=("rm", "--", *found))
        elif word in _ACTIONS:
            words = list(takewhile(lambda word: word not in (";", "+"), command.args[at + 1 :]))
            for path in found or [f"{UNKNOWN}/.tmp"]:  # an empty file or folder is as good as scratch
                yield bare._replace(words=tuple(word.replace("{}", path) for word in words))
