"""What `orgos check` says of the files that a folder-syncing service has left in the company."""

import posixpath
import re
from collections.abc import Iterator

from orgos.core.boot import templates
from orgos.core.signals import signal_files
from orgos.core.state import roles
from orgos.core.state.snapshot import JOURNAL, Snapshot
from orgos.files import folders
from orgos.files.errors import Problem

_FOLDERS = ("company", "protocols", roles.FOLDER, signal_files.FOLDER, templates.FOLDER)


def problems(snap: Snapshot) -> Iterator[Problem]:
    for folder in _FOLDERS:
        # An archive grows for ever, and nothing in it is acted on.
        for path in folders.strays(snap.root, folder, skip="archive"):
            if message := _describe(path):
                readable = path.encode(errors="replace").decode()
                yield Problem(readable, None, "warning", message.encode(errors="replace").decode())


def _describe(path: str) -> str:
    """Nothing is said of litter."""
    name = posixpath.basename(path)
    if placeholder := re.fullmatch(r"\.(.+)\.icloud", name):
        return f"stands for {placeholder[1]}, which iCloud took off this disk. Keep the folder downloaded."
    if name.startswith("."):
        return ""
    original = folders.original_of(name)
    if not original or folders.is_litter(name):
        return ""
    if path.startswith(f"{JOURNAL}/"):
        return (
            f"is a conflicted copy of {original}, so two computers have written here. Its events count: "
            f"do not delete it, but give it a plain name, such as copy-of-{original}."
        )
    return (
        f"is a conflicted copy of {original}, and is not read. Carry over what you want and delete it, "
        "or give it a name of its own."
    )
