"""`find` as a source of paths: what it selects, and what it does to them."""

import os
from collections.abc import Iterator
from itertools import pairwise, takewhile

from orgos.features.gate.shell.command import UNKNOWN, Command

_NAME_TESTS = ("-name", "-iname", "-path", "-ipath", "-wholename")
_RUNNING_ACTIONS = ("-exec", "-execdir", "-ok", "-okdir")
# Stands for what `-empty` finds: an empty file or folder is as good as scratch.
SCRATCH_PATH = f"{UNKNOWN}/.tmp"


def selected_globs(command: Command) -> list[str]:
    """Globs that stand for what it finds, such as `src/**/*.pyc`. It has none if it finds only empty files."""
    args = [word for word in command.args if word not in ("-H", "-L", "-P")]
    folders = list(takewhile(lambda word: not word.startswith(("-", "(", "!")), args))
    tests = list(takewhile(lambda word: word not in (*_RUNNING_ACTIONS, "-delete"), args[len(folders) :]))
    if "-empty" in tests:
        return []
    # Other tests, such as -mtime, are ignored, so the globs may cover more than it finds.
    names = list(_wanted_names(tests)) or ["*"]
    depth = "" if ("-maxdepth", "1") in pairwise(tests) else "**/"
    return [f"{folder}/{depth}{name}" for folder in folders or ["."] for name in names]


def _wanted_names(tests: list[str]) -> Iterator[str]:
    for at, (test, pattern) in enumerate(pairwise(tests)):
        negated = tests[at - 1 : at] in (["!"], ["-not"])
        # `-name X -prune -o ...` skips X, and selects the rest.
        pruned = tests[at + 2 : at + 4] == ["-prune", "-o"]
        if test in _NAME_TESTS and not negated and not pruned:
            yield os.path.basename(pattern.removesuffix("/*"))


def started_by(command: Command) -> Iterator[Command]:
    """The commands that it runs on what it finds, with `-delete` as an `rm`."""
    globs = selected_globs(command)
    for at, action in enumerate(command.args):
        if action == "-delete":
            yield command.child("rm", "--", *globs)
        elif action in _RUNNING_ACTIONS:
            template = list(takewhile(lambda word: word not in (";", "+"), command.args[at + 1 :]))
            for path in globs or [SCRATCH_PATH]:
                yield command.child(*(word.replace("{}", path) for word in template))
