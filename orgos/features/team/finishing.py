"""Carrying out a rename or a retirement. The company is sound after each step, and each may be done twice."""

import os
from contextlib import suppress
from functools import partial

from orgos.core.state import alerts
from orgos.core.state.feature import StateFeature
from orgos.core.state.transaction import Transaction
from orgos.features.knowledge.folders import MEMORY
from orgos.features.team import edits, record, rewriting
from orgos.features.team.events import ChangeFinished, RoleRenamed, RoleRetired, TeamChange
from orgos.features.team.plan import Plan
from orgos.features.team.record import Change
from orgos.features.team.references import FileToSearch
from orgos.files import write
from orgos.files.errors import OrgosError


def carry_out(tx: Transaction, plan: Plan) -> None:
    tx.require_founder("change the team")
    if plan.is_empty:
        return
    if stuck := next(iter(record.unfinished(tx).values()), None):
        alert = alerts.raised(tx).get(_alert_name(stuck))  # which says what stands in its way
        raise OrgosError(alert or f"The change to {stuck.role} is half done.")
    tx.record(_event(tx, plan.change), *plan.forwards)
    for change_id, change in record.unfinished(tx).items():
        _finish(tx, change_id, change)


def finish_or_alert(tx: Transaction, changes: dict[str, Change]) -> None:
    """For what a crash left. Where a file stands in the way, the brief says so, and each later command tries again."""
    for change_id, change in changes.items():
        try:
            _finish(tx, change_id, change)
        except OrgosError as error:
            what = "retirement" if change.retires else "rename"
            message = f"The {what} of {change.role} is half done, and goes on once this is mended: {error}"
            if alerts.raised(tx).get(_alert_name(change)) != message:
                alerts.raise_alert(tx, _alert_name(change), message)


def _event(tx: Transaction, change: Change) -> TeamChange:
    machine = tx.clone.machine
    if not change.retires:
        return RoleRenamed(
            role=change.role, to=change.to, path=change.path, new_path=change.new_path, machine=machine
        )
    return RoleRetired(
        role=change.role,
        to=change.to,
        path=change.path,
        new_path=change.new_path,
        machine=machine,
        names=change.names,
        secrets=change.secrets,
    )


def _finish(tx: Transaction, change_id: str, change: Change) -> None:
    if change.retires:
        _retire(tx, change)
    else:
        _rename(tx, change)
    tx.reread_files()
    tx.record_housekeeping([ChangeFinished(change=change_id)])
    alerts.clear(tx, _alert_name(change))


def _rename(tx: Transaction, change: Change) -> None:
    """The alias comes first, so that the old id never stops naming the role."""
    if (tx.root / change.path).exists() and not os.path.lexists(tx.root / change.new_path):
        tx.edit(change.path, lambda content: rewriting.add_alias(content, change.path, change.role))
        tx.move(change.path, change.new_path)
    for move in edits.memory_moves(tx, change):
        tx.move(move.source, move.target)
    with suppress(OSError):  # it is gone, or has files whose names were taken
        (tx.root / MEMORY / change.role).rmdir()
    _set_keys(tx, change)


def _retire(tx: Transaction, change: Change) -> None:
    """The file goes last, so that no key ever names a role that is not there."""
    _set_keys(tx, change)
    for feature in tx.features.applicable(StateFeature):
        feature.role_retired(tx, change.role)
    source = tx.root / change.path
    if source.is_symlink():
        # A relative link would lead nowhere from another folder.
        tx.create(change.new_path, tx.docs.text(change.path))
        with write.failing("remove", source):
            source.unlink()
    elif source.exists() and not tx.move(change.path, change.new_path):
        raise OrgosError(f"is in the way of {change.path}. Move it.", change.new_path)


def _set_keys(tx: Transaction, change: Change) -> None:
    tx.reread_files()
    heir = tx.team.roles.get(change.to)
    files = [file for file, _ in edits.files_to_edit(tx, change)]
    # The heir's own file is first. It steps up before its boss becomes its report, or the two would make a circle.
    heirs_path = heir.path if heir else ""
    for file in sorted(files, key=lambda file: file.path != heirs_path):
        tx.edit(file.path, partial(_with_new_names, tx, change, file))
    tx.reread_files()


def _with_new_names(tx: Transaction, change: Change, file: FileToSearch, content: str) -> str:
    rewritten, _ = edits.rewritten(tx, change, file, content)
    return rewritten


def _alert_name(change: Change) -> str:
    return f"changing-{change.role}"
