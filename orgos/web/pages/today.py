"""Today: the founder's queue, the brief, and a form to send a signal."""

import re
from pathlib import Path
from typing import NamedTuple, TypedDict

from markupsafe import Markup

from orgos.core.company import Company
from orgos.core.reports import brief, queue
from orgos.core.reports.items import Item
from orgos.core.runner import tick
from orgos.core.signals import inbox, signal_files
from orgos.core.signals.lifecycle import DOTS
from orgos.core.state.roles import EVERYONE
from orgos.core.state.snapshot import Snapshot
from orgos.features.brakes import spend
from orgos.features.serve import status
from orgos.web import markdown, warm_signals
from orgos.web.address import Address, Paged, link
from orgos.web.rendering import Frame, Page
from orgos.web.showable import Showable

_ITEMS_A_PAGE = 15
_ANY_DOT = f"[{''.join(DOTS.values())}] "
_BRIEF_TITLE = r"\A# .*\n"
_BRIEF_QUEUE = r"(?m:^## Needs you\n(?:[- ] .*\n)*)"


class Entry(NamedTuple):
    """An item of the queue."""

    item: Item
    facts: str
    body: str
    href: str  # "" if it has no page of its own


class _Values(TypedDict):
    waiting: Paged[Entry]
    snoozed: int
    open: int
    late: int
    running: list[str]
    spent: spend.Tally
    scheduler: status.SchedulerState
    recipients: list[str]
    types: list[str]
    brief: Markup


def read_page(company: Company, here: Address) -> Page:
    with warm_signals.read(company) as snap:
        frame = Frame(snap)
        waiting = here.paged(snap.memo(queue.waiting), _ITEMS_A_PAGE)
        brief_text = brief.compose(snap).text
        pending = inbox.pending(snap)
        values = _Values(
            waiting=waiting.map(lambda item: _entry(snap, item)),
            snoozed=len(snap.memo(queue.everything)) - waiting.total,
            open=len(pending),
            late=sum(signal.is_late(snap.now) for signal in pending),
            running=[run.role or run.job for run in tick.running(snap)],
            spent=spend.today(snap),
            scheduler=status.scheduler_state(snap),
            recipients=list(dict.fromkeys([*snap.team.roles, *snap.team.departments, EVERYONE])),
            types=[signal_files.type_name(name) for name in signal_files.declared_types(snap)],
            brief=Markup(),
        )
    # Markdown is slow to render, so the lock is let go first.
    values["brief"] = _render_brief(company.root, brief_text)
    return Page("today.html", frame, values)


def _entry(snap: Snapshot, item: Item) -> Entry:
    facts = re.sub(_ANY_DOT, "", item.facts)
    signal = inbox.get(snap, item.id) if item.path.startswith("signals/") else None
    if signal:
        body = item.body or inbox.body(snap, signal)
        return Entry(item=item, facts=facts, body=body, href=link("/signals", id=signal.id))
    path = Showable(snap.root).true_path(item.path)
    return Entry(item=item, facts=facts, body=item.body, href=link("/file", path=path) if path else "")


def _render_brief(root: Path, brief_text: str) -> Markup:
    """Without its title and its copy of the queue, which the page has beside it, and with a word for each dot."""
    html = markdown.render(re.sub(f"{_BRIEF_TITLE}|{_BRIEF_QUEUE}", "", brief_text), Showable(root))
    for colour, dot in DOTS.items():
        html = html.replace(Markup(f"<li>{dot}"), Markup(f'<li><span class="chip {colour}">{colour}</span>'))
    return html
