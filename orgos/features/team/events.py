"""The events of a change to the team. Each has the ids as they were then, so none is an `ActorId`."""

from orgos.files.events import Event


class TeamChange(Event):
    """It is journalled before any file is touched, so that after a crash the next command can finish."""

    role: str
    to: str
    path: str  # of the role's file
    new_path: str
    machine: str  # which changes the files; the others get them by a sync


class RoleRenamed(TeamChange, name="team.renamed"):
    """A role is renamed: `to` is its new id."""


class RoleRetired(TeamChange, name="team.retired"):
    """A role is retired: `to` is its heir."""

    names: tuple[str, ...]  # its id, name and aliases, and a department that had no other role
    secrets: tuple[str, ...] = ()


class ChangeFinished(Event, name="team.finished"):
    """The files of a rename or a retirement are all changed."""

    change: str  # the id of its event
