"""Who has booted with which version of a file."""

import os
from typing import NamedTuple

from orgos.core.signals.lifecycle import Signal
from orgos.core.state.snapshot import Snapshot
from orgos.files import text


class Seen(NamedTuple):
    role: str
    state: str  # current, older (another version), not-read (its last boot lacked the file) or never (booted)
    booted: float | None


def seen(snap: Snapshot, name: str) -> tuple[str, list[Seen]]:
    """The file's path from the root, and how each role's last boot stands to it."""
    near = os.path.abspath(name)
    inside = os.path.exists(near) and os.path.realpath(near).startswith(f"{snap.root}/")
    path = os.path.relpath(os.path.realpath(near) if inside else snap.root / name, snap.root)
    current = text.digest(snap.docs.text(path))
    found = []
    for role in snap.team.roles:
        receipt = snap.untyped_latest("role.booted", actor=role)
        had = receipt and receipt.data.get("inputs", {}).get(path)
        state = (
            "never" if not receipt else "not-read" if not had else "current" if had == current else "older"
        )
        found.append(Seen(role, state, receipt.at if receipt else None))
    return path, found


def edited_since_boot(snap: Snapshot, role: str, signal: Signal) -> bool:
    """Whether the role's last boot showed it another version of this signal."""
    receipt = snap.untyped_latest("role.booted", actor=role)
    return bool(receipt and receipt.data.get("inputs", {}).get(signal.path, signal.digest) != signal.digest)
