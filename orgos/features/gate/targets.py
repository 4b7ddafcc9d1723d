"""The paths that an agent's calls set out to change. A receipt tells the agent's edits from others' by them.

The hook adds them to a file beside the run's mark, as one line of JSON for each call that it lets through.
"""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from orgos.features.gate import protected
from orgos.features.gate.call_site import is_glob, within
from orgos.features.gate.policy import Step

GATE_MARK = "gate-loaded"  # a file that the gate leaves in the run's folder
_SUFFIX = ".targets"  # a file of its own, since the mark is removed when a fallback takes the run over


class Target(NamedTuple):
    path: str  # absolute, and perhaps a glob
    recursive: bool

    def covers(self, file: str) -> bool:
        if file == self.path or (self.recursive and within(file, self.path)):
            return True
        return is_glob(self.path) and protected.glob_matches(self.path, file, or_parent=self.recursive)


def note(mark: str, steps: Iterable[Step]) -> None:
    targets = [
        _target(step.command.path(change.word), recursive=change.recursive)
        for step in steps
        if not step.command.remote
        for change in step.changes
    ]
    if targets:
        # A full disk must not block the call. The receipt then only doubts more.
        with suppress(OSError), open(mark + _SUFFIX, "a", encoding="utf-8") as file:
            file.write(f"{json.dumps(targets)}\n")


def read(mark: str) -> list[Target] | None:
    """None where no hook watched the run."""
    try:
        with open(mark + _SUFFIX, "rb") as file:
            lines = file.readlines()
    except OSError:
        return [] if os.path.exists(mark) else None
    targets: list[Target] = []
    for line in lines:
        with suppress(ValueError, TypeError):  # a kill may have torn it
            targets += [Target(path=path, recursive=recursive) for path, recursive in json.loads(line)]
    return list(dict.fromkeys(targets))


def _target(path: str, *, recursive: bool) -> Target:
    # `mv old new` and `cp -r old new` make all that is in `new`.
    is_new = not is_glob(path) and not os.path.lexists(path)
    return Target(path=_in_real_folder(path), recursive=recursive or is_new)


def _in_real_folder(path: str) -> str:
    """As a capture names it: by its real folder, and by its own name even if it is a link."""
    folder, name = os.path.split(path)
    return os.path.join(os.path.realpath(folder), name) if os.path.isabs(path) else path
