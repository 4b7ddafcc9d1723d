"""What an import will write, and the account of all that the source holds. A dry run stops here."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TypedDict

from orgos.adapters.importers import secrets
from orgos.adapters.importers.bundle import Item, ItemKind
from orgos.adapters.importers.schedules_file import NewJob
from orgos.files import header, text
from orgos.files.errors import OrgosError

SECRET_REMOVED = "a secret was removed"
IMPORTED_BEFORE = "was imported before."
_KEY_LINE = r"(?m)^imported_from: .*"
_LARGEST_FILE = 16 * text.MIB


class Link(TypedDict):
    """A line for the user to add to a linked role's AGENTS.md."""

    role: str
    file: str
    line: str


class Plan:
    def __init__(self, root: Path) -> None:
        self._root = root
        # All are new, and in an order in which an import that was cut short can be run again.
        self.files: dict[str, str] = {}
        self.jobs: dict[str, NewJob] = {}
        self.account: list[Item] = []
        self.links: list[Link] = []

    def skip(self, kind: ItemKind, source: str, reason: str) -> None:
        """It goes in the plan's account and not the bundle's, since one bundle is planned more than once."""
        self.account.append(Item(kind=kind, source=source, outcome="skipped", reason=reason))

    def add_file(self, item: Item, content: str, notes: Iterable[str] = ()) -> Item:
        """Plan to write `item.path` if that overwrites nothing. Returns the item as it is accounted for."""
        if item.path in self.files:
            item = item._replace(outcome="skipped", reason=f"another file goes to {item.path}.", path="")
        elif os.path.lexists(self._root / item.path):
            item = item._replace(outcome="kept", reason=self._why_kept(item.path, content))
        elif fault := _why_unreadable(item, content):
            item = item._replace(outcome="skipped", reason=fault, path="")
        else:
            self.files[item.path] = content
            if secrets.REMOVED in content:
                notes = [*notes, SECRET_REMOVED]
            item = item._replace(notes=tuple(notes))
        self.account.append(item)
        return item

    def _why_kept(self, path: str, content: str) -> str:
        with suppress(OrgosError):
            old = text.read(self._root, path, _LARGEST_FILE)
            # A source that has moved gives the same file under another key.
            if re.sub(_KEY_LINE, "", old) == re.sub(_KEY_LINE, "", content):
                return IMPORTED_BEFORE
        return "is there already, differs from the source, and is not overwritten."


def _why_unreadable(item: Item, content: str) -> str:
    """Why orgos could not read this role or task back. Empty if it could."""
    if item.kind not in ("role", "task"):
        return ""
    try:
        header.split(content, item.path)
    except OrgosError as error:
        return error.problem.message
    if len(content.encode(errors="replace")) > text.MIB:
        return "is over the limit of 1 MiB. Shorten it."
    return ""
