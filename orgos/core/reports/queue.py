"""All that waits on the founder. The brief, the board and every interface show this one list."""

from functools import partial
from typing import TYPE_CHECKING, Any

from orgos.core.reports.feature import ReportFeature
from orgos.core.reports.items import Answer, Item
from orgos.core.signals import actions, inbox
from orgos.core.signals.lifecycle import DOTS, Signal
from orgos.core.state.priorities import RANK
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot, command
from orgos.files import text, times

if TYPE_CHECKING:
    from orgos.core.state.transaction import Transaction


def _signal_kinds(snap: Snapshot) -> set[str]:
    return {
        "escalation",
        "reply",
        *snap.features.gather(ReportFeature, lambda feature: feature.queue_signal_types()),
    }


def waiting(snap: Snapshot) -> list[Item]:
    """What waits now, without the snoozed. Get it with `snap.memo(waiting)`."""
    return [item for item in snap.memo(everything) if not item.snoozed]


def everything(snap: Snapshot) -> list[Item]:
    """Decisions first, then by what each blocks, its priority and its age."""
    found = [_of_signal(snap, signal) for signal in inbox.open_for(snap, FOUNDER)]
    found += snap.features.gather(ReportFeature, lambda feature: feature.queue_items(snap))
    found = snap.features.refine(
        ReportFeature, found, lambda feature, items: feature.arrange_queue(snap, items)
    )
    found = snap.features.refine(
        ReportFeature, found, lambda feature, items: feature.number_queue(snap, items)
    )
    return sorted(found, key=lambda i: (not i.irreversible, -i.blocks, RANK[i.priority], i.since, i.id))


def as_json(snap: Snapshot, item: Item) -> dict[str, Any]:
    plain = ("n", "kind", "id", "title", "detail", "options", "blocks", "priority")
    return {
        **{name: getattr(item, name) for name in plain},
        "role": item.role or None,
        "since": snap.iso(item.since),
        "snoozed_until": snap.iso(item.snoozed),
        "path": item.path or None,
        "answers": item.verbs,
        **item.data,
    }


def item_page(snap: Snapshot, item: Item) -> str:
    """One item in Markdown, with all that is needed to answer it."""
    signal = inbox.get(snap, item.id) if item.path.startswith("signals/") else None
    body = item.body or (text.quoted(inbox.body(snap, signal)) if signal else "")
    number = f"{item.n}. " if item.n else ""
    head = f"**{number}{text.inline(item.title, 300)}** ({text.inline(item.facts or item.kind, 200)})"
    detail = (line for line in item.detail if not (item.options and line.startswith("Options: ")))
    parts = (
        head,
        "\n".join(f"- {text.inline(line, 4000)}" for line in detail),
        "\n".join(f"{n}. {text.inline(option, 500)}" for n, option in enumerate(item.options, 1)),
        body,
    )
    return "\n\n".join(filter(None, parts))


def _of_signal(snap: Snapshot, signal: Signal) -> Item:
    colour, sender = signal.colour(snap.now), signal.sender and f" from {signal.sender}"
    late = (
        f"due {snap.when(signal.due)}"
        if colour == "green"
        else f"{DOTS[colour]} {times.span(snap.now - signal.due)} late"
    )
    return Item(
        signal.type if signal.type in snap.memo(_signal_kinds) else "signal",
        signal.id,
        signal.title,
        signal.start,
        command("signal done", signal.id),
        partial(_settle, signal.id),
        role=snap.team.find(signal.sender) or "",
        facts=f"{signal.type}{sender}, {late}",
        blocks=int(signal.type == "escalation" or (signal.priority == "critical" and signal.type != "reply")),
        priority=signal.priority,
        path=signal.path,
        verbs=("done", "text", "yes", "no"),
    )


def _settle(key: str, tx: "Transaction", answer: Answer) -> str:
    sender = tx.team.find(inbox.find(tx, key).sender)
    bare = answer.verb == "done" and not answer.text  # any more words are for the sender to read
    if bare or sender in (None, FOUNDER):
        actions.done(tx, key, answer.text if answer.verb == "done" else answer.words)
        return "Marked done." if bare else "Marked done with your note, since no role sent it."
    actions.reply(tx, key, answer.words)
    return f"Replied to {sender}."
