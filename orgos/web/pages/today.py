"""Today: the founder's queue, the brief, and a form to send a signal."""

import re
from typing import NamedTuple

from markupsafe import Markup

from orgos.core.company import Company
from orgos.core.reports import brief, queue
from orgos.core.reports.items import Item
from orgos.core.runner import tick
from orgos.core.signals import inbox, signal_files
from orgos.core.signals.lifecycle import DOTS
from orgos.core.signals.signal_files import type_name
from orgos.core.state.roles import EVERYONE
from orgos.core.state.snapshot import Snapshot
from orgos.features.brakes import spend
from orgos.features.serve import status
from orgos.web import markdown, view, warm
from orgos.web.view import Address, Values


class Entry(NamedTuple):
    item: Item
    facts: str
    body: str
    href: str


def values(company: Company, here: Address) -> Values:
    with warm.read(company) as snap:
        waiting, written = here.paged(snap.memo(queue.waiting), 15), brief.compose(snap)
        pending = inbox.pending(snap)
        declared = signal_files.declared_types(snap)
        found = view.frame(snap) | {
            "waiting": waiting.map(lambda item: _entry(snap, item)),
            "snoozed": len(snap.memo(queue.everything)) - waiting.total,
            "open": len(pending),
            "late": sum(signal.due < snap.now for signal in pending),
            "running": [run.role or run.job for run in tick.running(snap)],
            "spent": spend.today(snap),
            "scheduler": status.scheduler_state(snap),
            "recipients": list(dict.fromkeys([*snap.team.roles, *snap.team.departments, EVERYONE])),
            "types": [type_name(name) for name in declared],
        }
    return found | {"brief": _brief(company, written.text)}


def _entry(snap: Snapshot, item: Item) -> Entry:
    signal = inbox.get(snap, item.id) if item.path.startswith("signals/") else None
    facts = re.sub(f"[{''.join(DOTS.values())}] ", "", item.facts)
    if signal:
        return Entry(item, facts, item.body or inbox.body(snap, signal), view.link("/signals", id=signal.id))
    path = markdown.inside(snap.root, item.path)
    return Entry(item, facts, item.body, view.link("/file", path=path) if path else "")


def _brief(company: Company, written: str) -> Markup:
    """Without its title and its copy of the queue, which the page has beside it, and with a word for each dot."""
    rest = re.sub(r"\A# .*\n|(?m:^## Needs you\n(?:[- ] .*\n)*)", "", written)
    html = markdown.render(rest, company.root)
    for colour, dot in DOTS.items():
        html = html.replace(Markup(f"<li>{dot}"), Markup(f'<li><span class="chip {colour}">{colour}</span>'))
    return html
