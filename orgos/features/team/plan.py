"""Deciding what a rename or a retirement will do, or refusing it. Nothing is changed here."""

import os
import re
from typing import NamedTuple

from orgos.core.runner import tick
from orgos.core.signals import inbox
from orgos.core.signals.events import SignalForwarded
from orgos.core.state.roles import EVERYONE, FOUNDER, HOUSEKEEPER, Role, Team, normalised
from orgos.core.state.snapshot import Snapshot, command
from orgos.features.away import absence
from orgos.features.knowledge.folders import MEMORY
from orgos.features.team import edits, record, rewriting
from orgos.features.team.edits import Move
from orgos.features.team.record import Change
from orgos.features.team.rewriting import KeyChange
from orgos.files import folders
from orgos.files.errors import OrgosError
from orgos.files.paths import numbered

RETIRED_FILE = "retired-role.md"  # in the role's memory, where search finds it
_ID = r"[^\W_](?:[\w-]{0,62}[^\W_])?"  # letters and digits of any script, with - and _ between them
_EARLIER_ID = r"[^./][^/]*"  # an alias may be any text, and not all text was a file's name
# Words that mean something else wherever a role's id may stand.
_RESERVED = (FOUNDER, EVERYONE, HOUSEKEEPER, "assignee", "and", "null")


class Plan(NamedTuple):
    change: Change
    moves: list[Move]
    keys: list[KeyChange]
    forwards: tuple[SignalForwarded, ...] = ()
    notes: tuple[str, ...] = ()  # what the founder may not expect

    @property
    def is_empty(self) -> bool:
        return not (self.moves or self.keys or self.forwards)


def rename(snap: Snapshot, old: str, new: str) -> Plan:
    """It also completes a rename by hand, where `old` is an alias of `new` already."""
    role = snap.team.role(old)
    _require_not_running(snap, role)
    was_renamed_by_hand = role.id == new and old in role.header.aliases and re.fullmatch(_EARLIER_ID, old)
    if was_renamed_by_hand:
        change = Change(role=old, to=new, path=_path_with_id(role, old), new_path=role.path)
        moves = []
    else:
        _require_free_id(snap, role, new)
        change = Change(role=role.id, to=new, path=role.path, new_path=_path_with_id(role, new))
        moves = [Move(source=change.path, target=change.new_path)]
        rewriting.add_alias(snap.docs.text(role.path), role.path, role.id)  # a trial, which may refuse
    return Plan(
        change=change, moves=moves + edits.memory_moves(snap, change), keys=_key_changes(snap, change)
    )


def retire(snap: Snapshot, name: str, heir_name: str) -> Plan:
    team = snap.team
    if not team.find(name) and (earlier := record.retirement_of(snap, name)):
        if team.find_or_heir(name) != team.find(heir_name):
            raise OrgosError(f"{earlier.role} was retired already, and {earlier.to} took over.")
        return Plan(change=earlier, moves=[], keys=[])
    role = team.role(name)
    if team.find(heir_name) in (FOUNDER, role.id):
        raise OrgosError(
            f"another role must take over from {role.id}. Name it with --to. See: orgos role list"
        )
    heir = team.role(heir_name)
    _require_readable(heir)
    _require_not_running(snap, role)
    paths = numbered(f"{MEMORY}/{role.id}/{RETIRED_FILE}")
    change = Change(
        role=role.id,
        to=heir.id,
        path=role.path,
        new_path=next(path for path in paths if not os.path.lexists(snap.root / path)),
        retires=True,
        names=_all_names(snap.team, role),
        secrets=role.header.secrets,
    )
    return Plan(
        change=change,
        moves=[Move(source=change.path, target=change.new_path)],
        keys=_key_changes(snap, change),
        forwards=_forwards(snap, change),
        notes=_retirement_notes(snap, role, heir),
    )


def _all_names(team: Team, role: Role) -> tuple[str, ...]:
    """Each name that means this role alone, which its department's does where that has no other."""
    names = [name for name in (role.id, role.name, *role.header.aliases) if team.find(name) == role.id]
    if team.departments.get(role.department) == [role.id] and not team.find(role.department):
        names.append(role.department)
    return tuple(dict.fromkeys(names))


def _key_changes(snap: Snapshot, change: Change) -> list[KeyChange]:
    return [key for _, keys in edits.files_to_edit(snap, change) for key in keys]


def _path_with_id(role: Role, role_id: str) -> str:
    folder, _, filename = role.path.rpartition("/")
    return f"{folder}/{role_id}{filename.removeprefix(role.id)}"


def _require_readable(role: Role) -> None:
    if role.error:
        raise OrgosError.from_problem(role.error)


def _require_not_running(snap: Snapshot, role: Role) -> None:
    _require_readable(role)
    if run := next((run for run in tick.running(snap) if run.role == role.id), None):
        raise OrgosError(f"{role.id} is running. Wait for it, or stop it: {command('runs stop', run.id)}")


def _require_free_id(snap: Snapshot, role: Role, new: str) -> None:
    if not re.fullmatch(_ID, new) or not folders.is_users(f"{new}.md") or folders.is_readme(new):
        raise OrgosError(f"'{new[:80]}' cannot be an id. Use up to 64 letters, digits and dashes.")
    if new.casefold() in _RESERVED:
        raise OrgosError(f"'{new}' is a reserved name. Choose another.")
    if new.casefold() == role.id.casefold():
        raise OrgosError(f"that is its id already, since {role.id} is found in any case of letters.")
    if snap.team.find(new) not in (None, role.id):
        raise OrgosError(f"'{new}' names {snap.team.find(new)} already. Choose another id.")
    if snap.team.find(new) is None and normalised(new) in map(normalised, snap.team.departments):
        raise OrgosError(
            f"'{new}' is a department, whose signals would go to this role alone. Choose another id."
        )
    if retired := record.retirement_of(snap, new):
        raise OrgosError(
            f"'{new}' named {retired.role}, which was retired, and their pasts would mix. Choose another id."
        )
    if os.path.lexists(snap.root / _path_with_id(role, new)):
        raise OrgosError("is in the way. Move it, or choose another id.", _path_with_id(role, new))


def _forwards(snap: Snapshot, change: Change) -> tuple[SignalForwarded, ...]:
    """For each share that only the role can consume. Its department's go on waiting for the others."""
    team = snap.team
    note = f"{change.role} was retired."
    forwards = []
    for signal in inbox.pending(snap):
        shares = tuple(share for share in signal.waiting if team.members(team.follow(share)) == [change.role])
        if shares:
            forwards.append(
                SignalForwarded(
                    actor=HOUSEKEEPER,  # or it would count as a signal that needed the founder
                    signal=signal.id,
                    shares=shares,
                    to=(change.to,),
                    title=signal.title,
                    note=note,
                )
            )
    return tuple(forwards)


def _retirement_notes(snap: Snapshot, role: Role, heir: Role) -> tuple[str, ...]:
    notes = []
    if absence.deputy(snap) == role.id:
        notes.append(f"{heir.id} is your deputy in its place. To choose another: orgos away --help")
    if lacking := [secret for secret in role.header.secrets if secret not in heir.header.secrets]:
        notes.append(
            f"{heir.id} is not given {', '.join(lacking)}, unless you add to 'secrets' in {heir.path}."
        )
    return tuple(notes)
