"""What stays of a run in `.orgos/runs/`: bounded, and without the environment's secrets."""

import os
import re
import shutil
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from orgos.files import lock, write
from orgos.files.errors import OrgosError
from orgos.files.text import MIB

KEPT_RUNS = 2000
KEPT_BYTES = 256 * MIB
_SECRET_NAME = re.compile(r"(^|_)(API_?KEY|KEY|TOKEN|SECRET|PASSWORD|WEBHOOK(_URL)?)$", re.IGNORECASE)
_SHORTEST_SECRET = 8  # a shorter value, such as "true", would be found in ordinary text


class _RunFolder(NamedTuple):
    changed: float  # first, so that folders sort by age
    size: int
    path: str


def redacted(text: str) -> str:
    """The text with each secret of the environment replaced by its variable's name."""
    # An agent that prints its environment must not put a key into the journal, and so into git.
    for name, value in os.environ.items():
        if len(value) >= _SHORTEST_SECRET and _SECRET_NAME.search(name):
            text = text.replace(value, f"[{name}]")
    return text


def close(folder: Path, output: str) -> None:
    """Keep a run's whole result, of which the journal has only the end, and drop the oldest runs' files."""
    with suppress(OSError, OrgosError):  # a full disk must not change the run's outcome
        _prune(folder.parent)
        if output:
            write.replace(folder / "output", redacted(output))
        # The log was written in chunks as they came, and a secret may span two, so it is redacted only now.
        log = (folder / "log").read_text(errors="replace")
        clean = redacted(log)
        if clean != log:
            write.replace(folder / "log", clean)


def read_output(folder: Path) -> str | None:
    """The run's whole output. None where another machine made the run, or its files were dropped."""
    return _read(folder / "output")


def read_log(folder: Path) -> str | None:
    return _read(folder / "log")


def _read(file: Path) -> str | None:
    return file.read_text(errors="replace") if file.is_file() else None


def _prune(runs: Path) -> None:
    folders = []
    for entry in os.scandir(runs):
        with suppress(OSError):  # another run may be pruning too
            size = sum(file.stat().st_size for file in os.scandir(entry))
            folders.append(_RunFolder(changed=entry.stat().st_mtime, size=size, path=entry.path))
    total = 0
    for count, folder in enumerate(sorted(folders, reverse=True), start=1):
        total += folder.size
        is_surplus = count > KEPT_RUNS or total > KEPT_BYTES
        # A held lock means that the run is still going.
        if is_surplus and not lock.is_held(Path(folder.path, "lock")):
            shutil.rmtree(folder.path, ignore_errors=True)
