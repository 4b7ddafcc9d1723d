"""What stays of a run in `.orgos/runs/`: bounded, and without the environment's secrets."""

import os
import re
import shutil
from contextlib import suppress
from pathlib import Path

from orgos.files import lock, write
from orgos.files.errors import OrgosError
from orgos.files.text import MIB

KEPT_RUNS, KEPT_BYTES = 2000, 256 * MIB
_SECRET = re.compile(r"(^|_)(API_?KEY|KEY|TOKEN|SECRET|PASSWORD|WEBHOOK(_URL)?)$", re.IGNORECASE)


def redacted(text: str) -> str:
    """An agent that prints its environment must not put a key into the journal, and so into git."""
    for name, value in os.environ.items():
        if len(value) >= 8 and _SECRET.search(name):
            text = text.replace(value, f"[{name}]")
    return text


def close(folder: Path, output: str) -> None:
    """Keep a run's whole result, of which the journal has only the end, and drop the oldest runs' files."""
    with suppress(OSError, OrgosError):  # a full disk must not change the run's outcome
        _prune(folder.parent)
        if output:
            write.replace(folder / "output", redacted(output))
        log = (folder / "log").read_text(errors="replace")
        if (clean := redacted(log)) != log:
            write.replace(folder / "log", clean)


def read_output(folder: Path) -> str | None:
    file = folder / "output"
    return file.read_text(errors="replace") if file.is_file() else None


def _prune(runs: Path) -> None:
    found = []
    for entry in os.scandir(runs):
        with suppress(OSError):
            found.append(
                (entry.stat().st_mtime, sum(it.stat().st_size for it in os.scandir(entry)), entry.path)
            )
    total = 0
    for count, (_, size, path) in enumerate(sorted(found, reverse=True), 1):
        total += size
        if (count > KEPT_RUNS or total > KEPT_BYTES) and not lock.is_held(Path(path, "lock")):
            shutil.rmtree(path, ignore_errors=True)
