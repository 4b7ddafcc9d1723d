"""The one way to change a company: who acts, the events that they record, and the files that they write."""

import os
from collections.abc import Callable, Iterable, Sequence

from orgos.core.state import roles
from orgos.core.state.clone import Clone
from orgos.core.state.events import RoleBooted
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot
from orgos.files import times, write
from orgos.files.cache import Cache
from orgos.files.errors import OrgosError
from orgos.files.events import Event
from orgos.files.ledger import SKEW
from orgos.files.queries import Where

BOOT_HOURS = 12
HOUSEKEEPER = roles.HOUSEKEEPER  # for those that import it beside `Transaction`


class Transaction(Snapshot):
    """A snapshot that can be changed. Files change only through it, so a rehearsal can keep them in memory."""

    actor = ""  # a role's id, the founder, or "" for nobody
    via = ""  # a message from outside that is being obeyed: each event names it, so that a retry can tell
    in_run = ""  # the run on whose behalf it acts: each event names it, for the run's receipt
    last_event = ""  # the id of the last event that it wrote
    changes = 0  # how often it has recorded something that can change a decision

    def __init__(self, clone: Clone, cache: Cache, housekeeping: Callable[["Transaction"], None]) -> None:
        """`housekeeping` is passed in, since it routes signals, which this layer may not import."""
        super().__init__(clone, cache)
        self._housekeeping = housekeeping

    def identify(self, identity: str | None) -> None:
        """Take the actor from `--as`. An agent that orgos started is held to its own role."""
        own_role = os.environ.get("ORGOS_ROLE", "")
        if name := identity or own_role:
            self.actor = self.team.person(name)
        if own_role and self.actor != self.team.person(own_role):
            raise OrgosError(f"this process acts as {own_role} (ORGOS_ROLE), and can take no other identity.")

    def require_actor(self) -> None:
        """The founder, or a role that has booted lately."""
        if not self.actor:
            raise OrgosError(
                "this needs an actor. A role passes --as ROLE; the founder is asked at a terminal."
            )
        if self.actor != FOUNDER and not self._has_booted():
            boot = self.command(self.actor, "boot", self.actor)
            raise OrgosError(f"{self.actor} has not booted in the last {BOOT_HOURS} hours. Run: {boot}")

    def _has_booted(self) -> bool:
        since = self.now - BOOT_HOURS * times.HOUR
        lately = Where({RoleBooted.actor: self.actor}, since=since, until=self.now + SKEW)
        return self.journal.count(RoleBooted, lately) > 0

    def require_founder(self, doing: str) -> None:
        if self.actor != FOUNDER:
            raise OrgosError(f"only the founder can {doing}.")

    def record(self, *events: Event) -> None:
        """Journal what the actor does. The events of one call reach the disk in one write."""
        self._append(events, actor=self.actor or HOUSEKEEPER)

    def record_housekeeping(self, events: Iterable[Event]) -> None:
        """Journal what orgos does by itself, whoever's command it happens in."""
        self._append(list(events), actor=HOUSEKEEPER)

    def _append(self, events: Sequence[Event], actor: str) -> None:
        """`actor` is for the events that name none."""
        if not events:
            return
        origin = {key: value for key, value in (("via", self.via), ("in_run", self.in_run)) if value}
        entries = [
            {"event": event.stored_name, "actor": actor, **event.entry(), **origin} for event in events
        ]
        self.last_event = self.journal.append(self.journal_name(), self.now, entries)
        # A boot changes no decision, and boots are too frequent to work everything out twice.
        if not all(isinstance(event, RoleBooted) for event in events):
            self._memo.clear()
            self.changes += 1

    def journal_name(self) -> str | None:
        """The machine whose file takes the events. With None, as in a rehearsal, they reach only the index."""
        return self.clone.machine

    def create(self, path: str, text: str) -> bool:
        """False, with nothing changed, if the name is taken."""
        self._memo.clear()
        self.docs.note_write(path)
        return write.create(self.root / path, text)

    def move(self, source: str, target: str) -> bool:
        """False, with nothing changed, if the new name is taken."""
        self._memo.clear()
        self.docs.note_write(source, target)
        return write.move(self.root / source, self.root / target)

    def edit(self, path: str, change: Callable[[str], str]) -> bool:
        """False if `change` left the text as it was. It may be called again, as `write.edit` explains."""
        self._memo.clear()
        self.docs.confine(path)
        self.docs.note_write(path)
        return write.edit(self.root / path, change)

    def reread_files(self) -> None:
        """Call it after changing files by other means, so that housekeeping goes round again and sees them."""
        self._memo.clear()
        self._once.clear()
        self.docs.forget_listings()
        vars(self).pop("team", None)  # where `cached_property` keeps it
        self.actor = self.team.current_id(self.actor)
        self.journal.renames.is_checked = False
        self.changes += 1

    def housekeep(self) -> None:
        """Finish all that is owed: meet, close, expire, follow up, archive, and the features' own."""
        self._housekeeping(self)
