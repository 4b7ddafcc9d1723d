"""The kinds of file that people write, and who reads which keys of them."""

from typing import NamedTuple


class FileKind(NamedTuple):
    name: str  # as `orgos schema` takes it
    pattern: str  # where such files lie


class FileKeys(NamedTuple):
    """Several records may read one kind of file, each for its own keys."""

    kind: FileKind
    record: type


COMPANY = FileKind("company", "company/company.yaml")
SCHEDULES = FileKind("schedules", "protocols/schedules.yaml")
SIGNAL_TYPES = FileKind("signals", "protocols/signals.yaml")
ROLE = FileKind("role", "roles/**/*.md")
SIGNAL = FileKind("signal", "signals/*.md")
