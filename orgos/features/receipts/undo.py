"""`orgos runs undo`: planning it, and carrying it out."""

import os
from collections.abc import Collection
from pathlib import Path
from typing import TypedDict

from orgos.core.runner import tick
from orgos.core.schedule import dispatch, runs
from orgos.core.schedule.events import RunStarted
from orgos.core.schedule.runs import Run
from orgos.core.signals.actions import checked_note
from orgos.core.state import alerts
from orgos.core.state.snapshot import Snapshot, command
from orgos.core.state.transaction import Transaction
from orgos.features.decisions import stale
from orgos.features.gate import watch
from orgos.features.gate.events import GateChanged
from orgos.features.receipts import (
    on_disk,
    plan_decisions,
    plan_files,
    plan_signals,
    plan_tasks,
    restoring,
    unusual,
)
from orgos.features.receipts.events import RunUndone
from orgos.features.receipts.plan import Kept, Plan, Undone
from orgos.features.receipts.receipt import Receipt, of_run
from orgos.features.receipts.showing import SHORT_COMMIT, move_in_words
from orgos.files.errors import OrgosError, nearest
from orgos.files.queries import Where


class UndoJson(TypedDict):
    run: str
    undone: list[Undone]
    kept: list[Kept]
    unconfirmed: list[str]  # the kept files that naming them would restore
    unwatched: list[str]  # the files that it restores though no gate saw who wrote them
    caution: str | None  # what cannot be known of the files that it restores
    replaced: str | None  # the folder that has what was overwritten or removed
    told: str | None  # the role that hears of it at its next boot


def preview(
    snap: Snapshot,
    name: str,
    *,
    files: Collection[str] = (),
    all_files: bool = False,
    keep: Collection[str] = (),
    note: str = "",
) -> UndoJson:
    """What `undo` would do. `files` are restored even if doubtful, and `keep` are left. Both start at the root."""
    receipt = of_run(snap, _find_ended(snap, name))
    return _as_json(snap, receipt, _plan(snap, receipt, files, keep, all_files=all_files), note)


def undo(
    tx: Transaction,
    name: str,
    *,
    files: Collection[str] = (),
    all_files: bool = False,
    keep: Collection[str] = (),
    note: str = "",
) -> UndoJson:
    """Take back what can be. One write to the journal decides it, and housekeeping then changes the files."""
    tx.require_founder("undo a run")
    kept_note = checked_note(note)
    dispatch.reap(tx, lambda run: _goes_on(tx, run))  # a run that died gets its second capture
    receipt = of_run(tx, _find_ended(tx, name))
    plan = _plan(tx, receipt, files, keep, all_files=all_files)
    if _has_anything_to_journal(receipt, plan, note):
        restoring.begin(tx, receipt.run.id, plan.files)
        tx.record(*plan.events, _undone_event(receipt.run, plan, kept_note))
        tx.housekeep()
        _correct_for_failed_writes(tx, plan)
        _clear_alerts(tx, receipt, plan)
        for decision in (*receipt.decisions, *receipt.held):
            if decision.id in plan.names["decision"]:
                stale.close_overdue_signals(tx, decision, roles=decision.askers)
    return _as_json(tx, receipt, plan, note)


def path_from_root(snap: Snapshot, typed: str) -> str:
    """A path as a receipt has it. One that does not start with `./` or `/` is taken to be such already."""
    if not typed.startswith(("./", "/")):
        return os.path.normpath(typed)
    file = Path(typed).absolute()
    return os.path.relpath(file.parent.resolve() / file.name, snap.root.resolve())


def _goes_on(snap: Snapshot, run: Run) -> bool:
    if tick.is_alive(snap.clone, run):
        return True
    tick.end_orphan(snap.clone, run)  # or its agent would go on changing files after the undo
    return False


def _find_ended(snap: Snapshot, name: str) -> Run:
    run = tick.for_display(snap, runs.find(snap, name))
    if run.outcome is None:
        raise OrgosError(f"{run.id} is still going. Stop it first: {command('runs stop', run.id)}")
    return run


def _plan(
    snap: Snapshot, receipt: Receipt, files: Collection[str], keep: Collection[str], *, all_files: bool
) -> Plan:
    confirmed = _find_files(receipt, files)
    plan = Plan(earlier=receipt.undos)
    if all_files:
        # What an earlier undo restored or spared must be named, or this one would overrule it unseen.
        not_yet_undone = {change.path for change in receipt.files if not plan.was_undone("file", change.path)}
        confirmed |= not_yet_undone - plan.spared_earlier
    plan_tasks.add_tasks(plan, snap, receipt)
    plan_signals.add_signals(plan, snap, receipt.trail)
    plan_decisions.add_decisions(plan, receipt)
    plan_files.add_files(plan, snap, receipt, confirmed, spared=_find_files(receipt, keep))
    _add_what_is_out_of_reach(plan, receipt)
    return plan


def _find_files(receipt: Receipt, names: Collection[str]) -> set[str]:
    """The changed files that these paths name. A folder stands for all that are in it."""
    changed = [change.path for change in receipt.files]
    found = set()
    for name in names:
        matches = [path for path in changed if path == name or path.startswith(f"{name}/")]
        if not matches:
            near = nearest(name, changed)
            hint = f" Did you mean {near!r}?" if near else ""
            listing = command("runs show", receipt.run.id)
            raise OrgosError(f"the receipt of {receipt.run.id} has no file {name!r}.{hint} See: {listing}")
        found.update(matches)
    return found


def _add_what_is_out_of_reach(plan: Plan, receipt: Receipt) -> None:
    for unseen in receipt.unseen:
        if unseen["change"]:
            plan.keep(unseen["path"], f"it was {unseen['change']}, but has no copy: {unseen['why']}")
    for gap in receipt.gaps:
        plan.keep("its files", gap)
    for commit in receipt.commits:
        plan.keep(
            f"commit {commit['id'][:SHORT_COMMIT]}", f"history is never rewritten ({commit['subject']})"
        )
    for move in receipt.branches:
        plan.keep(f"branch {move['branch']}", f"it was {move_in_words(move)}, and an undo moves no branch")
    for decision in receipt.passed:
        plan.keep(decision.id, f"an approved call cannot be taken back ({decision.question.title})")
    for start in receipt.trail.own(RunStarted):
        plan.keep(start.run, f"a run that it started has its own undo: {command('runs undo', start.run)}")
    plan.keep("anything outside", "orgos cannot know of a post, a push, a payment, or a file elsewhere")


def _has_anything_to_journal(receipt: Receipt, plan: Plan, note: str) -> bool:
    """A note alone counts, but only in the run's first undo."""
    return bool(plan.undone) or (bool(note.strip()) and not receipt.undos)


def _undone_event(run: Run, plan: Plan, note: str | None) -> RunUndone:
    return RunUndone(
        run=run.id,
        role=run.role or None,
        note=note,
        files=tuple(plan.names["file"]),
        spared=tuple(plan.spared),
        reopened=tuple(plan.names["reopened"]),
        withdrawn=tuple(plan.names["withdrawn"]),
        tasks=tuple(plan.names["task"]),
        decisions=tuple(plan.names["decision"]),
    )


def _correct_for_failed_writes(snap: Snapshot, plan: Plan) -> None:
    """The plan said what would be done. Where the disk refused, the answer must not say that it was."""
    root = snap.root.resolve()
    for difference in plan.files:
        if on_disk.version_now(root / difference.path) != difference.before:
            names = (difference.path, Path(difference.path).stem)  # a signal goes by its id
            plan.undone = [entry for entry in plan.undone if entry["what"] not in names]
            plan.keep(difference.path, "it could not be written. See to its folder, then name it with --file")
            plan.unconfirmed.append(difference.path)


def _clear_alerts(tx: Transaction, receipt: Receipt, plan: Plan) -> None:
    """Those that the undo has answered. One about files that are still kept stays."""
    run_id = receipt.run.id
    if len(plan.unconfirmed) < unusual.MANY_REMOVED:  # too few are left to make the run unusual
        alerts.clear(tx, unusual.alert_name(run_id))
    protected_changes = tx.journal.select(GateChanged, Where({GateChanged.run: run_id}))
    restored = {*plan.names["file"], *(path for earlier in receipt.undos for path in earlier.files)}
    if all(restored.issuperset(change.files) for change in protected_changes):
        alerts.clear(tx, watch.alert_name(run_id))
    for task_id in plan.names["task"]:
        alerts.clear(tx, task_id)  # that the run left it unfinished


def _caution(snap: Snapshot, receipt: Receipt) -> str:
    began = snap.when(receipt.run.started)
    if receipt.trail.founder_edits.had_gate:
        return (
            f"If you edited a file during this run (from {began}) at about the time that the agent changed, "
            "moved or removed it, orgos cannot tell your edit from the agent's."
        )
    return (
        f"No gate watched this run, so orgos cannot tell who changed a file while it ran (from {began}). "
        "An edit of yours from that time counts as the run's."
    )


def _as_json(snap: Snapshot, receipt: Receipt, plan: Plan, note: str) -> UndoJson:
    replaced = restoring.replaced_folder(snap, receipt.run.id).relative_to(snap.root)
    replaces_a_file = any(difference.after for difference in plan.files)
    is_told = receipt.run.role and _has_anything_to_journal(receipt, plan, note)
    return UndoJson(
        run=receipt.run.id,
        undone=plan.undone,
        kept=plan.kept,
        unconfirmed=plan.unconfirmed,
        unwatched=[] if receipt.trail.founder_edits.had_gate else plan.presumed,
        caution=_caution(snap, receipt) if plan.presumed else None,
        replaced=str(replaced) if replaces_a_file else None,
        told=receipt.run.role if is_told else None,
    )
