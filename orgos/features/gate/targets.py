"""When an agent made each call, and the paths that it set out to change. A receipt tells its edits by them.

The hook adds them to a file beside the run's mark, as one line of JSON for each call that it lets through.
"""

import json
import os
import time
from collections.abc import Sequence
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
    changed_at: float  # when it had last changed, as the call found it; 0 if it was not there

    def covers(self, file: str) -> bool:
        if file == self.path or (self.recursive and within(file, self.path)):
            return True
        return is_glob(self.path) and protected.glob_matches(self.path, file, or_parent=self.recursive)


class Call(NamedTuple):
    at: float  # by the real clock, as the times of files are
    is_shell: bool
    targets: Sequence[Target]


def note(mark: str, steps: Sequence[Step]) -> None:
    """Even a call that changes nothing is noted, since it shows that the one before has ended."""
    targets = [
        _target(step.command.path(change.word), recursive=change.recursive)
        for step in steps
        if not step.command.remote
        for change in step.changes
    ]
    call = Call(at=time.time(), is_shell=any(step.command.words for step in steps), targets=targets)
    # A full disk must not block the call. The receipt then only doubts more.
    with suppress(OSError), open(mark + _SUFFIX, "a", encoding="utf-8") as file:
        file.write(f"{json.dumps(call)}\n")


def read(mark: str) -> list[Call] | None:
    """None where no hook watched the run."""
    try:
        with open(mark + _SUFFIX, "rb") as file:
            lines = file.readlines()
    except OSError:
        return [] if os.path.exists(mark) else None
    calls = []
    for line in lines:
        with suppress(ValueError, TypeError):  # a kill may have torn it
            at, is_shell, targets = json.loads(line)
            calls.append(Call(at=float(at), is_shell=is_shell, targets=[Target(*each) for each in targets]))
    return calls


def _changed_at(path: str) -> float:
    """By the time of its inode, which a rename moves on and no program can set back. 0 if it is not there."""
    try:
        return os.lstat(path).st_ctime
    except (OSError, ValueError):
        return 0


def _target(path: str, *, recursive: bool) -> Target:
    last_change = _changed_at(path)
    # `mv old new` and `cp -r old new` make all that is in `new`.
    is_new = not is_glob(path) and not last_change
    return Target(path=_in_real_folder(path), recursive=recursive or is_new, changed_at=last_change)


def _in_real_folder(path: str) -> str:
    """As a capture names it: by its real folder, and by its own name even if it is a link."""
    folder, name = os.path.split(path)
    return os.path.join(os.path.realpath(folder), name) if os.path.isabs(path) else path
