"""Journalling values and changes of state, and telling an owner of a setback."""

from collections.abc import Iterator

from orgos.core.schedule.runs import RUNS
from orgos.core.signals import actions, inbox
from orgos.core.signals.drafts import Draft
from orgos.core.state import machines
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot, command
from orgos.core.state.transaction import HOUSEKEEPER, Transaction
from orgos.features.goals import SIGNAL_TYPE, amounts, evidence, goal_files, standing, wording
from orgos.features.goals.events import GoalChanged, GoalEvent, GoalRemoved, GoalReported
from orgos.features.goals.history import GOOD_STATES, HISTORIES
from orgos.features.goals.standing import Goal
from orgos.files.errors import OrgosError


def report(tx: Transaction, name: str, written: str, note: str = "") -> Goal:
    """Record a value from the goal's owner, someone above it, or the founder."""
    goal = standing.find(tx, name)
    if goal.is_commitment:
        expected = wording.expected_evidence(goal)
        raise OrgosError(f"{goal.id} is a commitment, and has no value. It is kept by {expected}.")
    if tx.actor not in (FOUNDER, goal.owner, *tx.team.chain(goal.owner)):
        raise OrgosError(
            f"only {goal.owner} and those above report on {goal.id}. Send {goal.owner} a signal."
        )
    try:
        value = amounts.value_in_unit(amounts.parse(written), goal.header.unit)
    except ValueError as error:
        raise OrgosError(str(error)) from None
    tx.record(GoalReported(goal=goal.id, value=value, note=actions.checked_note(note)))
    return standing.find(tx, goal.id)


def record_changes(tx: Transaction) -> None:
    """Only the primary judges: another clone may not have the latest value or file yet."""
    if tx.configured and machines.is_here(tx):
        tx.record_housekeeping(list(_events_owed(tx)))


def record_early_files(tx: Transaction) -> None:
    """Note the evidence that comes ahead of its due time, while it is known in which period it came."""
    if machines.is_here(tx):
        commitments = [
            goal for goal in standing.goals(tx).values() if goal.header.expects and not goal.unrecorded
        ]
        seen = [evidence.files_seen_event(tx, goal.id, goal.header, goal.history) for goal in commitments]
        tx.record_housekeeping(event for event in seen if event)


def _events_owed(tx: Transaction) -> Iterator[GoalEvent]:
    for goal in standing.goals(tx).values():
        yield from goal.unrecorded
        if _has_changed(tx, goal):
            yield _changed_event(tx, goal)
    present = goal_files.by_id(tx)
    for goal_id, history in tx.ledger.live(HISTORIES).items():
        if history.met_at is not None and goal_id not in present:
            yield GoalRemoved(goal=goal_id)


def _has_changed(snap: Snapshot, goal: Goal) -> bool:
    history = goal.history
    if goal.trajectory:
        # The target is journalled with `reached`, so that it is known later which one was met in time.
        has_new_target = goal.state == "reached" and history.target != goal.trajectory.target
        return goal.state != history.state or has_new_target
    has_command = goal.header.expects and goal.header.expects.command
    if has_command and history.tried_at < history.command_owed <= snap.now:
        return False  # the next tick runs the command, and nobody is woken before it has failed
    return goal.state != history.state


def _changed_event(tx: Transaction, goal: Goal) -> GoalChanged:
    change = GoalChanged(
        goal=goal.id,
        state=goal.state,
        previous=goal.history.state,
        title=goal.title,
        target=goal.trajectory.target if goal.trajectory else None,
    )
    if goal.state in ("behind", "missed") and not goal.history.setback_signal:
        return change.replace(sends=(_setback_draft(tx, goal),))
    signal = inbox.get(tx, goal.history.setback_signal) if goal.history.setback_signal else None
    if goal.state in GOOD_STATES and signal and not signal.end and not _owner_is_at_work(tx, goal):
        return change.replace(signal=signal.id, shares=signal.waiting, note=f"It is {goal.state} now.")
    return change


def _owner_is_at_work(tx: Transaction, goal: Goal) -> bool:
    """If so, its boot may have the setback's signal, which is then left for it to consume."""
    is_running = any(run.role == goal.owner for run in tx.ledger.live(RUNS).values())
    is_acting = tx.actor == goal.owner and goal.owner != FOUNDER
    return is_running or is_acting


def _setback_draft(snap: Snapshot, goal: Goal) -> Draft:
    if goal.is_commitment:
        advice = "Do it now, or tell the founder why not."
    else:
        advice = "Report a newer value if there is one, or else act, or tell the founder what is in the way."
    return Draft(
        type=SIGNAL_TYPE,
        to=(goal.owner,),
        title=f"{goal.state.capitalize()}: {goal.title}",
        body=f"{wording.explanation(snap, goal)}.\n\n{advice} See `{command('goal show', goal.id)}`.",
        priority="high",
        sender=HOUSEKEEPER,
        wake=True,
        goal=goal.id,
        cause=f"goal:{goal.id}",
        rule=f"setback {goal.history.recoveries}",
    )
