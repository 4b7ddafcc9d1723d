"""The events of goals and commitments."""

from typing import Literal

from orgos.core.signals.events import Consuming, Sending
from orgos.files.events import Event
from orgos.files.stored import Instant

State = Literal["on-track", "behind", "missed", "unmeasured", "reached"]


class GoalEvent(Event):
    goal: str


class GoalMet(GoalEvent, name="goal.met"):
    """orgos has seen a new goal, or new terms of a commitment."""

    terms: str = ""
    owed: Instant | None = None  # a commitment's first due time
    files: tuple[str, ...] = ()  # the versions of its files that were there already


class GoalRemoved(GoalEvent, name="goal.removed"):
    """Its file is gone."""


class GoalReported(GoalEvent, name="goal.reported"):
    """Someone gave a goal's value."""

    value: float
    note: str | None = None


class GoalMeasured(GoalEvent, name="goal.measured"):
    """Its `measure` ran, and gave either a value or an error."""

    digest: str  # of the goal's file
    value: float | None = None
    error: str | None = None


class GoalFilesSeen(GoalEvent, name="goal.files_seen"):
    """There are new or changed files of the kind that a commitment expects."""

    files: tuple[str, ...]  # their versions
    newest: str  # the path of one
    owed: Instant  # the first due time that they do not meet
    in_doubt: Instant | None = None  # one that they meet only by having been late for the one before


class GoalChecked(GoalEvent, name="goal.checked"):
    """The command that a commitment expects has passed, or has failed for the first time since it was due."""

    owed: Instant
    error: str | None = None


class GoalChanged(GoalEvent, Sending, Consuming, name="goal.changed"):
    """It has a new state. A setback tells its owner, and a recovery takes that signal back if it is unread."""

    state: State
    previous: State
    title: str = ""
    target: float | None = None
