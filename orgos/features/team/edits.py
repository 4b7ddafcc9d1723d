"""What a rename or a retirement has yet to do to the files. After a crash, it finds only what is left."""

import os
import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from orgos.core.state.roles import FOUNDER, NAMES_DEPARTMENT, NAMES_PATH, normalised
from orgos.core.state.snapshot import Snapshot
from orgos.features.knowledge.folders import MEMORY
from orgos.features.team import references, rewriting
from orgos.features.team.record import Change
from orgos.features.team.references import FileToSearch, Reference
from orgos.features.team.rewriting import KeyChange
from orgos.files import write


class Move(NamedTuple):
    source: str
    target: str


def files_to_edit(snap: Snapshot, change: Change) -> Iterator[tuple[FileToSearch, list[KeyChange]]]:
    """Raises OrgosError for a file that may name the role and cannot be read or changed."""
    names = (change.role, change.path, *change.names)
    words = {word for name in names for word in normalised(name).split("-")}
    heir = snap.team.roles.get(change.to)
    for file in references.files(snap):
        if change.retires and file.path == change.path:
            continue  # it is kept as it was
        with write.failing("read", snap.root / file.path):
            stored = (snap.root / file.path).read_bytes()
        # A file that cannot name the role is not parsed, so a mistake in it stands in nobody's way.
        searchable = stored.decode(errors="replace").replace("\0", "").casefold()  # the NULs are UTF-16's
        # An heir from further below gets a new boss, although its file does not name the retired role.
        is_heirs = heir is not None and file.path == heir.path
        if is_heirs or any(word in searchable for word in words):
            snap.docs.text(file.path)  # refuses what is not plain text
            _, changes = rewritten(snap, change, file, stored.decode())
            if changes:
                yield file, changes


def rewritten(
    snap: Snapshot, change: Change, file: FileToSearch, content: str
) -> tuple[str, list[KeyChange]]:
    if change.retires:
        new_name = partial(_after_retirement, snap, change, file)
    else:
        new_name = partial(_after_rename, snap, change)
    return rewriting.rewrite(content, file, snap.team, new_name)


def memory_moves(snap: Snapshot, change: Change) -> list[Move]:
    """The whole folder. Where the new id has one already, the entries whose names are free there."""
    folder = Move(source=f"{MEMORY}/{change.role}", target=f"{MEMORY}/{change.to}")
    if change.retires or not (snap.root / folder.source).is_dir():
        return []
    if not os.path.lexists(snap.root / folder.target):
        return [folder]
    names = sorted(entry.name for entry in (snap.root / folder.source).iterdir())
    moves = [Move(source=f"{folder.source}/{name}", target=f"{folder.target}/{name}") for name in names]
    return [move for move in moves if not os.path.lexists(snap.root / move.target)]


def _after_rename(snap: Snapshot, change: Change, reference: Reference) -> str:
    """Only the old id goes. The role's name and its other aliases are as good as they were."""
    if reference.mark == NAMES_PATH:
        return _moved_path(snap, change, reference.name)
    if reference.mark != NAMES_DEPARTMENT and normalised(reference.name) == normalised(change.role):
        return change.to
    return reference.name


def _moved_path(snap: Snapshot, change: Change, path: str) -> str:
    if path == change.path:
        return change.new_path
    in_memory = rf"^((?:\./)?{MEMORY}/){re.escape(change.role)}(?=/|$)"
    moved = re.sub(in_memory, lambda match: match[1] + change.to, path)
    # A file that stays, since its name is taken in the new folder, must go on being read.
    stays = os.path.isfile(snap.root / path) and os.path.lexists(snap.root / moved)  # noqa: PTH113 - Path raises for too long a name
    return path if stays else moved


def _after_retirement(snap: Snapshot, change: Change, file: FileToSearch, reference: Reference) -> str:
    team = snap.team
    if reference.mark == NAMES_PATH:
        return change.new_path if reference.name == change.path else reference.name
    heir = team.find(change.to) or change.to
    is_sole_member = team.departments.get(reference.name.casefold()) == [change.role]
    if reference.mark == NAMES_DEPARTMENT:
        return heir if is_sole_member else reference.name
    if heir in team.roles and file.path == team.roles[heir].path and change.role in team.chain(heir):
        # An heir from below steps up, or it would report to itself or to one of its new reports.
        return team.boss(change.role) or FOUNDER
    named_role = team.find(reference.name)
    means_its_department = is_sole_member and not named_role
    return heir if named_role == change.role or means_its_department else reference.name
