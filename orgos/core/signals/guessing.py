"""Guessing whom a signal that cannot be read was meant for, so that their boot can name the file."""

import re
from contextlib import suppress

from orgos.core.signals import resolve
from orgos.core.signals.signal_files import type_name
from orgos.core.state.snapshot import Snapshot
from orgos.files.errors import OrgosError

_OPENING_LENGTH = 4096  # characters
_TO_KEY = r"(?im)^\W*(?:to|recipients?)\W*?[:：](.*(?:\n\s*- .*)*)"  # with any list below it
_TYPE_KEY = r"(?im)^\W*(?:type|kind)\W+([\w-]+)"


def recipients(snap: Snapshot, path: str) -> list[str]:
    guessed: list[str] = []
    for name in _names_in(snap, _read_opening(snap, path)):
        with suppress(OrgosError):
            guessed += snap.team.recipients([name])
    return guessed


def _read_opening(snap: Snapshot, path: str) -> str:
    """What can be made out of it, whatever its encoding."""
    with suppress(OSError, OrgosError):
        snap.docs.confine(path)
        if (snap.root / path).is_file():
            with (snap.root / path).open(errors="ignore", encoding="utf-8") as file:
                return file.read(_OPENING_LENGTH).replace("\0", "")
    return ""


def _names_in(snap: Snapshot, opening: str) -> list[str]:
    if lists := re.findall(_TO_KEY, opening):
        return [name.strip("-*\"' \t") for names in lists for name in re.split(r"[,;，、\[\]\n#]", names)]
    kind = re.search(_TYPE_KEY, opening)
    rules = resolve.type_rules(snap, type_name(kind[1])) if kind else None
    return list(rules.to) if rules else []
