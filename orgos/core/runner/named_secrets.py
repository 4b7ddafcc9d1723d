"""The journal's memory of the secrets that each role names, for when its file is emptied or cannot be read."""

from collections.abc import Iterator

from orgos.core.state import roles
from orgos.core.state.snapshot import Snapshot
from orgos.files.errors import OrgosError
from orgos.files.events import Event
from orgos.files.ledger import Topic


class SecretsNamed(Event, name="secrets.named"):
    """A role's file names other variables than it did. No value is ever recorded."""

    path: str
    names: tuple[str, ...] = ()


_NAMED: Topic[tuple[str, ...], SecretsNamed] = Topic(
    name="named secrets",
    events=(SecretsNamed,),
    keys=lambda event: [event.path],
    fold=lambda old, event, key: event.names,
    live=bool,
)


def changes(snap: Snapshot) -> Iterator[SecretsNamed]:
    """The events that bring the journal up to date with the files that can be believed."""
    remembered = snap.ledger.live(_NAMED)
    written = _written(snap)
    for path in sorted({*remembered, *written} - in_damaged_files(snap).keys()):
        names = written.get(path, ())
        if names != remembered.get(path, ()):
            yield SecretsNamed(path=path, names=names)


def in_damaged_files(snap: Snapshot) -> dict[str, tuple[str, ...]]:
    """By path, what each file that is now empty or unreadable last named."""
    written = _written(snap)
    return {
        path: names
        for path, names in snap.ledger.live(_NAMED).items()
        if path not in written and _is_damaged(snap, path)
    }


def _written(snap: Snapshot) -> dict[str, tuple[str, ...]]:
    return {role.path: role.header.secrets for role in snap.team.roles.values() if role.header.secrets}


def _is_damaged(snap: Snapshot, path: str) -> bool:
    """A file that was deleted is not: that, like taking out the key, is someone's choice."""
    try:
        (snap.root / path).lstat()
        file = snap.docs.folder(roles.FOLDER, roles.Header).get(path)
        return not (file and file.record and snap.docs.text(path).strip())
    except (FileNotFoundError, NotADirectoryError):
        return False
    except (OSError, OrgosError):
        return True
