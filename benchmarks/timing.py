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


class Usage(NamedTuple):
    seconds: float
    megabytes: float  # at the peak
    cpu_seconds: float


def once(argv: Sequence[str], cwd: Path, stdin: bytes = b"") -> Usage:
    """One run, which must succeed."""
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
    return Usage(
        seconds=time.perf_counter() - began,
        megabytes=usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3),
        cpu_seconds=usage.ru_utime + usage.ru_stime,
    )


def compile_orgos() -> None:
    """As an install would, whatever PYTHONDONTWRITEBYTECODE says."""
    compileall.compile_dir(Path(orgos.__file__).parent, quiet=1)


def measure(
    argv: Sequence[str],
    cwd: Path,
    runs: int = 21,
    before: Callable[[], object] = lambda: None,
    stdin: bytes = b"",
) -> Timing:
    """Medians, after one run to warm up. `before` is called ahead of each run, and is not timed."""
    compile_orgos()
    once(argv, cwd, stdin)
    floors = []
    usages = []
    for _ in range(runs):
        before()
        floors.append(once([sys.executable, "-c", "pass"], cwd).seconds)
        usages.append(once(argv, cwd, stdin))
    return Timing(
        multiple=statistics.median(
            usage.seconds / floor for usage, floor in zip(usages, floors, strict=True)
        ),
        milliseconds=statistics.median(usage.seconds for usage in usages) * 1000,
        megabytes=statistics.median(usage.megabytes for usage in usages),
    )
