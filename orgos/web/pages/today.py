"""Today: the founder's queue, the goals, the brief, a form to send a signal, and being away."""

import re
from typing import NamedTuple, TypedDict

from orgos.core.company import Company
from orgos.core.reports import brief, period, queue
from orgos.core.reports.brief import Outline
from orgos.core.reports.items import Choice, Item
from orgos.core.runner import tick
from orgos.core.signals import inbox, signal_files
from orgos.core.signals.lifecycle import DOTS
from orgos.core.state.roles import EVERYONE, FOUNDER
from orgos.core.state.snapshot import Snapshot
from orgos.features.away import absence, wording
from orgos.features.brakes import spend
from orgos.web import seen, warm_signals
from orgos.web.address import Address, Paged, link
from orgos.web.pages import brief_lines, goal_charts
from orgos.web.rendering import Frame, Page

_ITEMS_A_PAGE = 15
_GOALS_A_PAGE = 8
_ANY_DOT = f"[{''.join(DOTS.values())}] "


class Button(NamedTuple):
    choice: Choice
    value: str  # what it posts as the verb
    question: str  # asked before it acts, or ""


class QueueEntry(NamedTuple):
    item: Item
    facts: str
    body: str
    href: str  # "" if it has no page of its own
    buttons: list[Button]
    seen: object


class Away(NamedTuple):
    status: str  # "" while the founder is here
    deputy: str
    seen: object


class _Values(TypedDict):
    listed: Paged[QueueEntry]
    waiting: int
    snoozed: int
    snoozed_signals: int  # those that `signal snooze` has put off, which are in no queue
    open: int
    late: int
    running: list[str]
    spent: spend.Tally
    roles: list[str]
    recipients: list[str]
    types: list[str]
    goals: Paged[goal_charts.Card]
    summary: str
    groups: list[brief_lines.Group]
    since: float | None
    away: Away


def read_page(company: Company, here: Address) -> Page:
    with warm_signals.read(company) as snap:
        frame = Frame(snap)
        waiting = snap.memo(queue.waiting)
        snoozed = [item for item in snap.memo(queue.everything) if item.snoozed]
        listed = here.paged(snoozed if here["show"] == "snoozed" else waiting, _ITEMS_A_PAGE)
        since = period.beginning(snap, here["since"]) if here["since"] else None
        outline = brief.outline(snap) if since is None else period.outline(snap, since)
        pending = inbox.pending(snap)
        asleep = [signal for signal in pending if signal.state(snap.now) == "scheduled"]
        values = _Values(
            listed=listed.map(lambda item: _queue_entry(snap, frame, item)),
            waiting=len(waiting),
            snoozed=len(snoozed),
            snoozed_signals=sum(FOUNDER in signal.waiting for signal in asleep),
            open=len(pending),
            late=len(snap.memo(inbox.overdue)),
            running=[run.role or run.job for run in tick.running(snap)],
            spent=spend.today(snap),
            roles=list(snap.team.roles),
            recipients=list(dict.fromkeys([*snap.team.roles, *snap.team.departments, EVERYONE])),
            types=[signal_files.type_name(name) for name in signal_files.declared_types(snap)],
            goals=here.paged(goal_charts.cards(snap), _GOALS_A_PAGE, key="goals"),
            summary=outline.summary,
            groups=_groups(snap, frame, outline, unfolded=here["unfold"]),
            since=since,
            away=Away(
                status=wording.status_line(snap),
                deputy=absence.deputy(snap) or "",
                seen=seen.of_absence(snap),
            ),
        )
        return Page("today.html", frame, values)


def _queue_entry(snap: Snapshot, frame: Frame, item: Item) -> QueueEntry:
    signal = inbox.get(snap, item.id) if item.is_signal else None
    body = item.body
    if signal and not body:
        body = inbox.body(snap, signal)
    return QueueEntry(
        item=item,
        facts=re.sub(_ANY_DOT, "", item.facts),
        body=body,
        href=link("/signals", id=signal.id) if signal else frame.file_link(item.path),
        buttons=[_button(item, choice) for choice in item.choices],
        seen=seen.of_item(snap, item),
    )


def _button(item: Item, choice: Choice) -> Button:
    question = ""
    if item.irreversible and choice.verb in ("yes", "option", "always"):
        question = f"{item.title}\n\n{choice.effect}\n\nThis is a one-way door. Go ahead?"
    value = f"option {choice.option}" if choice.option else choice.verb
    return Button(choice=choice, value=value, question=question)


def _groups(snap: Snapshot, frame: Frame, outline: Outline, unfolded: str) -> list[brief_lines.Group]:
    sections = sorted(outline.sections, key=lambda section: section.rank)
    return [
        brief_lines.group(snap, frame, section, is_unfolded=section.title == unfolded)
        for section in sections
        if section.entries
    ]
