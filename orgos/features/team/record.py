"""What the journal knows of changes to the team: which are unfinished, and who took over from whom."""

from typing import NamedTuple

from orgos.core.state.roles import normalised
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.features.team.events import ChangeFinished, RoleRenamed, RoleRetired, TeamChange
from orgos.files.ledger import Topic


class Change(NamedTuple):
    """A rename or a retirement. `TeamChange` explains the fields."""

    role: str
    to: str
    path: str
    new_path: str
    retires: bool = False
    names: tuple[str, ...] = ()
    secrets: tuple[str, ...] = ()
    machine: str = ""
    finished: bool = False


def _keys(event: TeamChange | ChangeFinished) -> list[str]:
    return [event.change if isinstance(event, ChangeFinished) else event.id]


def _fold(old: Change | None, event: TeamChange | ChangeFinished, key: str) -> Change | None:
    if isinstance(event, ChangeFinished):
        return old._replace(finished=True) if old else None
    change = Change(
        role=event.role, to=event.to, path=event.path, new_path=event.new_path, machine=event.machine
    )
    if isinstance(event, RoleRetired):
        return change._replace(retires=True, names=event.names, secrets=event.secrets)
    return change


_CHANGES: Topic[Change, TeamChange | ChangeFinished] = Topic(
    name="team changes",
    events=(RoleRenamed, RoleRetired, ChangeFinished),
    keys=_keys,
    fold=_fold,
    live=lambda change: change.retires or not change.finished,
)


def unfinished(tx: Transaction) -> dict[str, Change]:
    """Those that this machine has yet to carry out, by id."""
    changes = tx.ledger.live(_CHANGES).items()
    return {
        key: change for key, change in changes if not change.finished and change.machine == tx.journal_name()
    }


def retirement_of(snap: Snapshot, name: str) -> Change | None:
    """The last retirement of a role that went by this name."""
    changes = reversed(snap.ledger.live(_CHANGES).values())
    return next((change for change in changes if normalised(name) in map(normalised, change.names)), None)


def heir_of(snap: Snapshot, name: str) -> str | None:
    """An heir may have been renamed since, or retired in its turn."""
    seen = []
    while (retirement := retirement_of(snap, name)) and retirement not in seen:
        if heir := snap.team.find(retirement.to):
            return heir
        seen.append(retirement)
        name = retirement.to
    return None


def orphaned_secrets(snap: Snapshot) -> set[str]:
    """Those that only retired roles name. Left to themselves they would now go to every role."""
    named = {secret for role in snap.team.roles.values() for secret in role.header.secrets}
    return {secret for change in snap.ledger.live(_CHANGES).values() for secret in change.secrets} - named
