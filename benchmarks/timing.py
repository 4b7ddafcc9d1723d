"""Whole-process times as multiples of `python -c pass`, measured in pairs so that noise hits both alike."""

import compileall
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import orgos


class Timing(NamedTuple):
    multiple: float
    milliseconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.multiple:6.1f}x {self.milliseconds:7.0f} ms {self.megabytes:5.0f} MB"


def once(argv: Sequence[str], cwd: Path, stdin: bytes = b"") -> tuple[float, float]:
    """Seconds and peak megabytes of one run, which must succeed."""
    began = time.perf_counter()
    with subprocess.Popen(
        argv, cwd=cwd, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    ) as child:
        assert child.stdin
        assert child.stderr
        child.stdin.write(stdin)
        child.stdin.close()
        errors = child.stderr.read()
        _, status, usage = os.wait4(child.pid, 0)
    assert status == 0, errors.decode()
    return time.perf_counter() - began, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def measure(
    argv: Sequence[str],
    cwd: Path,
    runs: int = 21,
    before: Callable[[], object] = lambda: None,
    stdin: bytes = b"",
) -> Timing:
    """Medians, after one run to warm up. `before` is called ahead of each run, and is not timed."""
    compileall.compile_dir(Path(orgos.__file__).parent, quiet=1)
    once(argv, cwd, stdin)
    pairs = []
    for _ in range(runs):
        before()
        pairs.append((once([sys.executable, "-c", "pass"], cwd)[0], *once(argv, cwd, stdin)))
    _, seconds, megabytes = map(statistics.median, zip(*pairs, strict=True))
    return Timing(statistics.median(took / floor for floor, took, _ in pairs), seconds * 1000, megabytes)


def compare(argv: Sequence[str], first: Path, second: Path, runs: int = 21) -> float:
    """How many times as long a command takes in the second company as in the first."""
    once(argv, second)
    return statistics.median(once(argv, second)[0] / once(argv, first)[0] for _ in range(runs))
