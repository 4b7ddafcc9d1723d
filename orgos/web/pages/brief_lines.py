"""The brief as Today shows it: each line with a link to its subject, and a button for each remedy."""

from collections.abc import Mapping
from typing import NamedTuple, assert_never

from orgos.core.reports.page import Entry, Remedy, Section, Subject
from orgos.core.schedule.runs import RUNS
from orgos.core.signals import inbox
from orgos.core.signals.lifecycle import DOTS
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot
from orgos.features.tasks.board import usable_board
from orgos.files import text
from orgos.web import seen
from orgos.web.address import link
from orgos.web.rendering import Frame

_LINES_A_SECTION = 5
_COLOURS = {dot: colour for colour, dot in DOTS.items()}


class Button(NamedTuple):
    label: str
    effect: str  # what it will do, and to whom
    action: str
    fields: Mapping[str, str]
    seen: object = None
    asks_first: bool = False


class Line(NamedTuple):
    id: str
    colour: str  # "" if it has none
    words: str  # Markdown
    href: str
    buttons: list[Button]


class Group(NamedTuple):
    title: str
    lines: list[Line]
    left_out: int
    can_unfold: bool  # or else only `see_more` has the rest
    see_more: str


def group(snap: Snapshot, frame: Frame, section: Section, *, is_unfolded: bool) -> Group:
    shown = section.entries if is_unfolded else section.entries[:_LINES_A_SECTION]
    return Group(
        title=section.title,
        lines=[_line(snap, frame, section, entry) for entry in shown],
        left_out=max(section.total, len(section.entries)) - len(shown),
        can_unfold=len(shown) < len(section.entries),
        see_more=section.see_more,
    )


def _line(snap: Snapshot, frame: Frame, section: Section, written: str) -> Line:
    entry = written if isinstance(written, Entry) else Entry(written)
    # A colour needs a word beside it, so its dot becomes a chip.
    dot, _, rest = entry.words.partition(" ")
    colour = _COLOURS.get(dot, "")
    # A line with buttons must keep its id from one redraw to the next, though its words change with the clock.
    identity = (entry.subject, entry.remedies) if entry.remedies else entry.words
    subject = entry.subject or _subject_of_warning(snap, entry)
    return Line(
        id=text.digest(repr((section.title, identity))),
        colour=colour,
        words=(rest if colour else entry.words).removesuffix(":"),
        href=_href(frame, subject) if subject else "",
        buttons=[button for remedy in entry.remedies if (button := _button(snap, remedy))],
    )


def _subject_of_warning(snap: Snapshot, entry: Entry) -> Subject | None:
    """An alert stores no subject, but its name holds one, as `overspent-cto` and `unusual-RUN` do."""
    names = [remedy.target for remedy in entry.remedies if remedy.verb == "dismiss"]
    if not names:
        return None
    words = names[0].split("-")
    board = usable_board(snap)
    for start in range(len(words)):  # the longest ending first
        ending = "-".join(words[start:])
        if snap.ledger.get(RUNS, ending):
            return Subject("run", ending)
        if board and ending in board.tasks:
            return Subject("task", ending)
        if inbox.get(snap, ending):
            return Subject("signal", ending)
    # A job may follow a role, as in `dropped-cto-weekly-plan`.
    roles = [role for role in snap.team.roles if f"-{role}-" in f"{names[0]}-"]
    return Subject("role", max(roles, key=len)) if roles else None


def _href(frame: Frame, subject: Subject) -> str:
    if subject.kind == "file":
        return frame.file_link(subject.id)
    if subject.kind == "goal":
        return f"/#goal-{subject.id}" if subject.id else "/#goals"
    if subject.kind == "period":
        return link("/", since=subject.id) + "#brief"
    path, parameter = {
        "signal": ("/signals", "id"),
        "signals": ("/signals", "show"),
        "run": ("/runs", "run"),
        "runs": ("/runs", "day"),
        "role": ("/team", "role"),
        "task": ("/board", "task"),
        "meeting": ("/talk", "meeting"),
    }[subject.kind]
    return link(path, **{parameter: subject.id})


def _button(snap: Snapshot, remedy: Remedy) -> Button | None:
    target = remedy.target
    match remedy.verb:
        case "close" | "reopen":
            return _signal_button(snap, remedy)
        case "dismiss":
            effect = "Takes this line out of the brief. Nobody is told."
            return Button(label="Dismiss", effect=effect, action="dismiss", fields={"name": target})
        case "run":
            effect = f"Starts {target} now, on its whole inbox."
            return Button(label=f"Run {target}", effect=effect, action="run", fields={"role": target})
        case "retry":
            return _retry_button(snap, target)
        case "revert":
            effect = "Takes back this change to the role's lessons."
            return Button(label="Revert", effect=effect, action="revert-lesson", fields={"lesson": target})
        case "tick":
            effect = "Starts every job and wake that is due, once. To keep them going, run `orgos serve`."
            return Button(
                label="Run what is due",
                effect=effect,
                action="tick",
                fields={},
                seen=seen.of_scheduler(snap.clone),
                asks_first=True,
            )
        case "come back":
            effect = "Ends your absence, and shows what happened."
            return Button(
                label="I am back", effect=effect, action="come-back", fields={}, seen=seen.of_absence(snap)
            )
    assert_never(remedy.verb)


def _retry_button(snap: Snapshot, run_id: str) -> Button | None:
    run = snap.ledger.get(RUNS, run_id)
    if run is None:
        return None
    return Button(
        label="Retry",
        effect=f"Runs {run.id} again now.",
        action="retry",
        fields={"run": run.id},
        seen=seen.of_run(snap, run),
    )


def _signal_button(snap: Snapshot, remedy: Remedy) -> Button | None:
    signal = inbox.get(snap, remedy.target)
    if signal is None:
        return None
    fields = {"id": signal.id}
    state = seen.of_signal(snap, signal)
    if remedy.verb == "reopen":
        effect = f"Opens it again for {', '.join(signal.to)}, with its clock from now."
        return Button(label="Reopen", effect=effect, action="reopen", fields=fields, seen=state)
    waiting = inbox.waiting_on(snap, signal)
    if FOUNDER in waiting:
        return None  # it would close only their own share, which the queue offers
    closed_for = ", ".join(waiting)
    effect = f"Closes “{signal.title}” for {closed_for}. Nobody is told."
    return Button(label="Close", effect=effect, action="done", fields=fields, seen=state, asks_first=True)
