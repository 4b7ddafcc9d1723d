"""The company at one instant. Every decision is a function of this."""

import os
import shlex
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import datetime, time, timedelta
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar
from zoneinfo import ZoneInfo

from orgos.core.state import roles, settings
from orgos.core.state.clone import Clone, find_root
from orgos.core.state.features import BaseFeature, Features
from orgos.files import paths, text, times
from orgos.files.cache import Cache
from orgos.files.documents import Document, Documents
from orgos.files.errors import OrgosError
from orgos.files.events import Event
from orgos.files.journal import Journal
from orgos.files.journal_rows import IndexedKeys
from orgos.files.ledger import SKEW, Ledger
from orgos.files.queries import Where

T = TypeVar("T")
E = TypeVar("E", bound=Event)
JOURNAL = "company/journal"
LAST_EVENT = "last-event"  # the file in `.orgos/` with the id of the last event that this clone wrote
_INDEXED_KEYS = IndexedKeys(
    labels=("actor", "role", "job", "outcome", "why"),
    links=("signal", "cause", "thread", "task", "run", "in_run", "decision"),
)
_YEAR_SHOWN_BEYOND = 180 * times.DAY


class Snapshot:
    """The files (`docs`, `settings`, `team`), the journal (`journal`, `ledger`) and the time (`now`, `zone`)."""

    def __init__(self, clone: Clone, cache: Cache) -> None:
        self.clone = clone
        self.root = clone.root
        self.features = Features(clone.root, clone.load_features)
        self.cache = cache
        self.docs = Documents(self.root, cache, lambda: list(self.vaults.values()))
        self.journal = Journal(self.root, JOURNAL, cache, self._current_id, _INDEXED_KEYS)
        self.ledger = Ledger(self.journal, lambda: self.now)
        self.settings_file = settings.load(self.docs)
        # While the file cannot be read, `configured` is false, and what depends on it must wait.
        self.configured = self.settings_file.record is not None
        self.settings = self.settings_file.record or settings.Settings()
        self.zone = ZoneInfo(self.settings.timezone or times.local_zone_name())
        self.now = clone.clock(self.zone)
        # Of the shell into which `command`'s results will be pasted. For a run's boot, that is the run's own.
        self.shell_environment: Mapping[str, str] = os.environ
        # Read before the journal. Otherwise a reader with no lock might find here an event that a writer has added
        # since, and take the journal for rewound.
        self._last_written = ""
        with suppress(OrgosError):
            self._last_written = text.read(clone.own, LAST_EVENT).strip()
        # The results of `memo` and `once`, by the function that gave them.
        self._memo: dict[object, Any] = {}
        self._once: dict[object, Any] = {}

    def memo(self, work: Callable[["Snapshot"], T]) -> T:
        """`work(self)`, worked out once until something is recorded."""
        if work not in self._memo:
            self._memo[work] = work(self)
        result: T = self._memo[work]
        return result

    def once(self, work: Callable[["Snapshot"], T]) -> T:
        """`work(self)`, worked out once whatever is recorded: for what comes from files alone."""
        if work not in self._once:
            self._once[work] = work(self)
        result: T = self._once[work]
        return result

    def assume(self, work: Callable[["Snapshot"], T], result: T) -> None:
        """Give `memo` or `once` a result from an earlier snapshot, which the caller knows to be still true."""
        self._memo[work] = result
        self._once[work] = result

    def config(self, record: type[T]) -> Document[T]:
        """A feature's own keys of company.yaml."""
        return self.docs.file(settings.PATH, record)

    def role_keys(self, record: type[T]) -> dict[str, Document[T]]:
        """A feature's own keys of each role's header, by role."""
        files = self.docs.folder(roles.FOLDER, record)
        return {role.id: files[role.path] for role in self.team.roles.values() if role.path in files}

    @cached_property
    def team(self) -> roles.Team:
        return roles.Team(self.docs.folder(roles.FOLDER, roles.Header), self._heir_of)

    def _current_id(self, stored: str) -> str:
        return self.team.current_id(stored)

    def _heir_of(self, name: str) -> str | None:
        heirs = self.features.each(Succession, lambda feature: feature.heir_of(self, name))
        return next(filter(None, heirs), None)

    @cached_property
    def vaults(self) -> dict[str, Path]:
        """The real folder of each vault, by name."""
        return {
            name: paths.resolve(self.root / paths.expand_home(path))
            for name, path in self.settings.vaults.items()
        }

    @property
    def name(self) -> str:
        return self.settings.name or self.root.name

    @property
    def rewound(self) -> bool:
        """Whether the journal lacks the last event that this clone wrote, as after a git stash."""
        last = self._last_written
        return bool(last) and not self.journal.lines(Where({Event.id: last}), newest=1)

    def latest(self, kind: type[E], fields: Mapping[object, object] = {}) -> E | None:
        """The last such event, unless it is dated in the future: `latest(RunEnded, {RunEnded.role: "cto"})`."""
        events = self.journal.select(kind, Where(fields, until=self.now + SKEW), newest=1)
        return events[0] if events else None

    def command(self, role: str, words: str, target: str = "", options: str = "") -> str:
        """`orgos WORDS TARGET OPTIONS` for `role` to paste, with `--root` and `--as` only if they are needed."""
        if self._needs_root(role):
            options += f" --root {shlex.quote(str(self.root))}"
        if self.shell_environment.get("ORGOS_ROLE") != role:
            options += f" --as {shlex.quote(role)}"
        return command(words, target, options)

    def _needs_root(self, role: str) -> bool:
        if self.shell_environment.get("ORGOS_ROOT") == str(self.root):
            return False
        has_workdir = role in self.team.roles and self.team.roles[role].header.workdir
        return bool(has_workdir) or not self._is_default_company

    @cached_property
    def _is_default_company(self) -> bool:
        """Whether a command with no `--root`, typed here, finds this company."""
        try:
            return find_root() == self.root
        except (OrgosError, OSError):
            return False

    def midnight(self, days: int = 0) -> float:
        """The start of today, or of the day that is so many from it, in the company's zone."""
        day = datetime.fromtimestamp(self.now, self.zone).date() + timedelta(days=days)
        return datetime.combine(day, time(), self.zone).timestamp()

    def when(self, at: float) -> str:
        """A time for a reader, in the company's zone."""
        far = abs(at - self.now) > _YEAR_SHOWN_BEYOND
        return times.show(at, self.zone, "%d %b %Y %H:%M") if far else times.show(at, self.zone)

    def iso(self, at: float | None) -> str | None:
        return None if at is None else times.iso(at, self.zone)


class Succession(BaseFeature):
    """What a feature that retires roles inherits, beside `Feature`.

    It is no part of `StateFeature`, whose module imports this one.
    """

    def heir_of(self, snap: Snapshot, name: str) -> str | None:
        """The role that has, today, the work of the retired role of this name."""
        return None


def command(words: str, target: str = "", options: str = "") -> str:
    """A command to paste, in which `target` (an id, which a person may have chosen) stays one argument."""
    quoted = shlex.quote(target) if target else ""
    parts = ["orgos", words, quoted, options]
    if target.startswith("-"):  # it would be taken for an option
        parts = ["orgos", words, options, "--", quoted]
    return " ".join(part.strip() for part in parts if part.strip())
