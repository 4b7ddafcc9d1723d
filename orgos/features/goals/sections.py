"""Goals in the founder's reports."""

from collections.abc import Iterator

from orgos.core.reports.entries import code, dismiss_command
from orgos.core.reports.page import Entry, Rank, Remedy, Section, Subject
from orgos.core.state import alerts
from orgos.core.state.snapshot import Snapshot, command
from orgos.features.goals import standing, trend, views, wording
from orgos.features.goals.events import GoalChanged, State
from orgos.features.goals.history import GOOD_STATES, HISTORIES, evidence_among
from orgos.features.goals.standing import Goal
from orgos.features.goals.views import GoalJson
from orgos.files import times
from orgos.files.queries import Bookmark, Where
from orgos.files.text import count, inline

_DOTS: dict[State, str] = {
    "missed": "🔴",
    "behind": "🟡",
    "unmeasured": "⚪",
    "on-track": "🟢",
    "reached": "✅",
}
_DISMISSED_FOR = 7 * times.DAY
_LIST_COMMAND = "orgos goal list"


def off_track(snap: Snapshot) -> list[GoalJson]:
    return [
        views.as_json(snap, goal) for goal in standing.goals(snap).values() if goal.state not in GOOD_STATES
    ]


def for_brief(snap: Snapshot, since: Bookmark) -> Iterator[Section]:
    goals = list(standing.goals(snap).values())
    troubled = [goal for goal in goals if _is_troubled(snap, goal) and not _is_dismissed(snap, goal)]
    yield Section(
        title="Goals off track",
        entries=[_trouble_entry(snap, goal) for goal in troubled],
        see_more=_LIST_COMMAND,
        rank=Rank.GOALS,
        headline=_headline(snap, troubled),
        dismissable=[_dismissal_name(goal) for goal in troubled],
    )
    if line := _describe_good_goals(snap, since, [goal for goal in goals if goal.state in GOOD_STATES]):
        yield Section(
            title="Goals",
            entries=[Entry(line, subject=Subject("goal"))],
            see_more=_LIST_COMMAND,
            rank=Rank.NORMAL,
        )


def for_period(snap: Snapshot, since: Bookmark) -> Iterator[Section]:
    goals = list(standing.goals(snap).values())
    entries = [_movement_entry(snap, since, goal) for goal in goals]
    yield Section(
        title="Goals",
        entries=entries,
        see_more=_LIST_COMMAND,
        rank=Rank.GOALS,
        headline=_headline(snap, goals),
    )


def _is_troubled(snap: Snapshot, goal: Goal) -> bool:
    """Whether it is off track, or what keeps it on track cannot be trusted."""
    return goal.state not in GOOD_STATES or bool(goal.error) or standing.is_in_doubt(snap, goal)


def _headline(snap: Snapshot, goals: list[Goal]) -> str:
    facts = []
    if off := sum(goal.state not in GOOD_STATES for goal in goals):
        facts.append(f"{count(off, 'goal')} off track")
    if failing := sum(bool(goal.error) for goal in goals if not goal.is_commitment):
        facts.append(f"{count(failing, 'measure')} failing")
    if in_doubt := sum(standing.is_in_doubt(snap, goal) for goal in goals):
        facts.append(f"{count(in_doubt, 'commitment')} in doubt")
    return ", ".join(facts)


def _trouble_entry(snap: Snapshot, goal: Goal) -> str:
    entry = f"{_head(snap, goal)}, {inline(wording.explanation(snap, goal), limit=200)}."
    if goal.error:
        what = "command" if goal.is_commitment else "measure"
        cause = inline(goal.error.removesuffix("."), limit=200)
        entry += f" Its {what} failed {snap.when(goal.history.tried_at)}: {cause}."
    action = command("goal show", goal.id)
    if goal.state == "unmeasured" and not goal.header.measure:
        action = f"{command('goal report', goal.id)} VALUE"
    return Entry(
        entry,
        f"{code(action)} or {dismiss_command(_dismissal_name(goal))}",
        subject=Subject("goal", goal.id),
        remedies=[Remedy("dismiss", _dismissal_name(goal))],
    )


def _dismissal_name(goal: Goal) -> str:
    """What the founder types to dismiss its line."""
    return f"goal-{goal.id}"


def _is_dismissed(snap: Snapshot, goal: Goal) -> bool:
    """A dismissal holds for a week, or until the goal's state changes."""
    dismissal = alerts.line_dismissal(snap, _dismissal_name(goal))
    if not dismissal or snap.now - dismissal.at > _DISMISSED_FOR or goal.history.state != goal.state:
        return False
    return not snap.journal.count(GoalChanged, Where({GoalChanged.goal: goal.id}, past=dismissal))


def _head(snap: Snapshot, goal: Goal) -> str:
    """Its dot, title, owner and state. A goal whose good state cannot be trusted is not shown in green."""
    name = f"**{inline(goal.title)}** ({inline(goal.owner)})"
    if goal.state == "on-track" and _is_troubled(snap, goal):
        return f"{_DOTS['unmeasured']} {name}: in doubt"
    return f"{_DOTS[goal.state]} {name}: {goal.state}"


def _describe_good_goals(snap: Snapshot, since: Bookmark, good: list[Goal]) -> str:
    """One line for all that are on track, which names those whose state has changed since the last brief."""
    changes = snap.journal.since(since, GoalChanged)
    previous_states = {change.goal: change.previous for change in changes if change.previous != change.state}
    # A brief that only reads has journalled nothing.
    previous_states |= {goal.id: goal.history.state for goal in good if goal.history.state != goal.state}
    on_track = [goal for goal in good if goal.state == "on-track"]
    sentences = []
    changed = [goal for goal in good if goal.id in previous_states]
    if reached := [f"**{inline(goal.title)}**" for goal in changed if goal.state == "reached"]:
        sentences.append(f"Reached: {', '.join(reached)}.")
    if sound := sum(not _is_troubled(snap, goal) for goal in on_track):
        sentences.append(f"{count(sound, 'goal')} on track.")
    recovered = [goal for goal in changed if goal.state == "on-track"]
    if back := [f"{inline(goal.title)} (was {previous_states[goal.id]})" for goal in recovered]:
        sentences.append(f"Back on track: {', '.join(back)}.")
    return " ".join(sentences)


def _movement_entry(snap: Snapshot, since: Bookmark, goal: Goal) -> str:
    describe = _describe_keeping if goal.is_commitment else _describe_movement
    movement = describe(snap, since, goal)
    entry = f"{_head(snap, goal)}, {inline(movement, limit=200)}."
    if goal.error:
        entry += f" Its command fails ({inline(goal.error)})."
    return Entry(entry, subject=Subject("goal", goal.id))


def _describe_movement(snap: Snapshot, since: Bookmark, goal: Goal) -> str:
    assert goal.trajectory
    points = trend.points(snap, goal)
    before = [point for point in points if point.at <= since.at]
    during = [point for point in points if point.at > since.at]
    if not during:
        return f"{wording.progress(snap, goal)}; no value came in this time"
    opening = wording.amount(goal, before[-1].value if before else goal.trajectory.start)
    return f"{opening} → {wording.progress(snap, goal)} {trend.sparkline(before[-1:] + during)}"


def _describe_keeping(snap: Snapshot, since: Bookmark, goal: Goal) -> str:
    events = [event for event in snap.ledger.events(HISTORIES, goal.id) if event.at > since.at]
    events += goal.unrecorded
    # Several files may come for one due time, so it is the due times that are counted.
    due_times = {event.owed for event in evidence_among(events)}
    words = f"kept {count(len(due_times), 'time')}"
    if lapses := sum(isinstance(event, GoalChanged) and event.state == "missed" for event in events):
        words += f", with {count(lapses, 'lapse')}"
    return f"{words}; {wording.progress(snap, goal)}"
