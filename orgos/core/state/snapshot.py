"""The company at one instant. Every decision is a function of this."""

import os
import shlex
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, time, timedelta
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar
from zoneinfo import ZoneInfo

from orgos.core.signals import signal_files
from orgos.core.signals.signal_files import Types, Written
from orgos.core.state import roles, settings
from orgos.files import text, times
from orgos.files.cache import Cache
from orgos.files.documents import Document, Documents
from orgos.files.errors import OrgosError
from orgos.files.journal import Event, Journal
from orgos.files.ledger import SKEW, Ledger

if TYPE_CHECKING:
    from orgos.core.company import Company

T = TypeVar("T")
JOURNAL = "company/journal"


class Snapshot:
    def __init__(self, company: "Company", cache: Cache) -> None:
        self.company, self.root, self.hooks, self.cache = company, company.root, company.hooks, cache
        self.docs = Documents(self.root, cache, lambda: list(self.vaults.values()))
        self.journal = Journal(self.root, JOURNAL, cache)
        self.ledger = Ledger(self.journal, lambda: self.now)
        self.settings_file = settings.load(self.docs)
        # While the file cannot be read, `configured` is false, and what depends on it must wait.
        self.configured = self.settings_file.record is not None
        self.settings = self.settings_file.record or settings.Settings()
        self.zone = ZoneInfo(self.settings.timezone or times.local_zone_name())
        self.now = company.clock(self.zone)
        self._memo: dict[object, Any] = {}

    def memo(self, work: Callable[["Snapshot"], T]) -> T:
        """`work(self)`, worked out once until something is recorded."""
        if work not in self._memo:
            self._memo[work] = work(self)
        found: T = self._memo[work]
        return found

    def assume(self, work: Callable[["Snapshot"], T], result: T) -> None:
        """Give `memo` a result from an earlier snapshot, which the caller knows to hold still."""
        self._memo[work] = result

    def config(self, record: type[T]) -> Document[T]:
        """A feature's own keys of company.yaml."""
        return self.docs.file(settings.PATH, record)

    def role_keys(self, record: type[T]) -> dict[str, Document[T]]:
        """A feature's own keys of each role's header, by role."""
        found = self.docs.folder(roles.FOLDER, record)
        return {role.id: found[role.path] for role in self.team.roles.values() if role.path in found}

    @cached_property
    def team(self) -> roles.Team:
        return roles.Team(self.docs.folder(roles.FOLDER, roles.Header))

    @cached_property
    def signal_files(self) -> dict[str, Document[Written]]:
        folder, record = signal_files.FOLDER, Written
        return self.docs.folder(folder, record, signal_files.read, deep=False, skip="archive")

    @cached_property
    def signal_types(self) -> Document[Types]:
        return self.docs.file(signal_files.TYPES, Types)

    @cached_property
    def vaults(self) -> dict[str, Path]:
        paths = self.settings.vaults.items()
        return {name: Path(os.path.realpath(self.root / os.path.expanduser(path))) for name, path in paths}

    @property
    def name(self) -> str:
        return self.settings.name or self.root.name

    @property
    def primary(self) -> str:
        """The machine that keeps house, or "" in a company that names none."""
        return str(self.hooks.first("primary", self) or self.settings.primary)

    def is_here(self, machine: str = "") -> bool:
        """Whether what is assigned to `machine`, or else to the primary, is this clone's to do."""
        owner = (machine or self.primary).casefold()
        return self.configured and (not owner or owner == self.company.machine.casefold())

    @property
    def rewound(self) -> bool:
        """Whether the journal lacks the last event that this clone wrote, as after a git stash."""
        with suppress(OrgosError):
            last = text.read(self.company.own, "last-event").strip()
            return bool(last) and not self.journal.count("id = ?", last)
        return False

    def latest(self, event: str, **fields: str) -> Event | None:
        """The last event of that name with those fields, unless it is dated in the future."""
        tests = "".join(f" AND json_extract(line, '$.{name}') = ?" for name in fields)
        where = f"event = ? AND +at <= ?{tests} ORDER BY n DESC, id DESC LIMIT 1"
        return next(iter(self.journal.select(where, event, self.now + SKEW, *fields.values())), None)

    def command(self, role: str, words: str, target: str = "", options: str = "") -> str:
        """A command that `role` can paste anywhere. Only `target` is quoted."""
        return command(
            words, target, f"{options} --root {shlex.quote(str(self.root))} --as {shlex.quote(role)}"
        )

    def midnight(self, days: int = 0) -> float:
        """The start of today, or of the day that is so many from it, in the company's zone."""
        day = datetime.fromtimestamp(self.now, self.zone).date() + timedelta(days)
        return datetime.combine(day, time(), self.zone).timestamp()

    def when(self, at: float) -> str:
        far = abs(at - self.now) > 180 * times.DAY
        return times.show(at, self.zone, "%d %b %Y %H:%M") if far else times.show(at, self.zone)

    def iso(self, at: float | None) -> str | None:
        return None if at is None else times.iso(at, self.zone)


def command(words: str, target: str = "", options: str = "") -> str:
    """A command to paste, in which `target` (an id, which a person may have chosen) stays one argument."""
    quoted = shlex.quote(target) if target else ""
    parts = (options, "--", quoted) if target.startswith("-") else (quoted, options)
    return " ".join(part.strip() for part in ("orgos", words, *parts) if part.strip())
