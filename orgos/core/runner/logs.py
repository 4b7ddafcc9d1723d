"""What stays of a run in `.orgos/runs/`: bounded, and without the environment's secrets."""

import json
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from orgos.files import lock, write
from orgos.files.errors import OrgosError
from orgos.files.text import MIB

LATEST = "latest"  # the file that follows a long output while its run goes on
KEPT_RUNS = 2000
KEPT_BYTES = 256 * MIB
_SECRET_NAME = re.compile(r"(^|_)(API_?KEY|KEY|TOKEN|SECRET|PASSWORD|WEBHOOK(_URL)?)$", re.IGNORECASE)
_SHORTEST_SECRET = 8  # a shorter value, such as "true", would be found in ordinary text
NAMED_SECRETS = (
    "ORGOS_SECRETS"  # the variable in which a run's own orgos commands find the names that roles give
)
_named: set[str] = set()


class _RunFolder(NamedTuple):
    changed: float  # first, so that folders sort by age
    size: int
    path: str


class Redactor:
    """Takes the secrets out of a stream, although one may span two of its chunks."""

    def __init__(self) -> None:
        self._names = {os.fsencode(value): name.encode() for value, name in _secrets().items()}
        self._held = b""

    def add(self, chunk: bytes) -> bytes:
        """As much of the stream as can be let through by now."""
        data = self._held + chunk
        for value, name in self._names.items():
            data = data.replace(value, b"[%b]" % name)
        safe = min((_where_it_may_begin(value, data) for value in self._names), default=len(data))
        self._held = data[safe:]
        return data[:safe]

    def rest(self) -> bytes:
        """What was held back, once the stream has ended."""
        return self._held


def _where_it_may_begin(secret: bytes, data: bytes) -> int:
    """The place from which the end of `data` is the beginning of the secret, or else its length."""
    for place in range(max(len(data) - len(secret) + 1, 0), len(data)):
        if secret.startswith(data[place:]):
            return place
    return len(data)


def redacted(text: str) -> str:
    """The text with each secret of the environment replaced by its variable's name."""
    # An agent that prints its environment must not put a key into the journal, and so into git.
    for value, name in _secrets().items():
        text = text.replace(value, f"[{name}]")
    return text


def add_secrets(names: Iterable[str]) -> None:
    """From now on this process takes these variables for secrets, whatever they are called."""
    _named.update(names)


def named_secrets() -> set[str]:
    return _named.union(os.environ.get(NAMED_SECRETS, "").split())


def _secrets() -> dict[str, str]:
    """Each variable's name, by its value. The longest come first, since one may contain another."""
    names = {}
    named = named_secrets()
    for name, value in os.environ.items():
        if len(value) >= _SHORTEST_SECRET and (name in named or _SECRET_NAME.search(name)):
            names[value] = name
            names[json.dumps(value)[1:-1]] = name  # as an agent CLI's stream of JSON spells it
    return {value: names[value] for value in sorted(names, key=len, reverse=True)}


def close(folder: Path, output: str) -> None:
    """Keep a run's whole result, of which the journal has only the end, and drop the oldest runs' files."""
    # A full disk must not change the run's outcome.
    with suppress(OSError, OrgosError):
        _prune(folder.parent)
    with suppress(OSError, OrgosError):
        if output:
            write.replace(folder / "output", redacted(output))


def read_output(folder: Path) -> str | None:
    """The run's whole output. None where another machine made the run, or its files were dropped."""
    return _read(folder / "output")


def read_log(folder: Path) -> str | None:
    log = _read(folder / "log")
    if log is None:
        return None
    with suppress(FileNotFoundError):  # the run may end at this moment
        log += _read(folder / LATEST) or ""
    return log


def _read(file: Path) -> str | None:
    return file.read_text(errors="replace") if file.is_file() else None


def _prune(runs: Path) -> None:
    import shutil  # `orgos check` and the brief import this file, and prune nothing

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
