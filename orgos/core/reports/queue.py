"""All that waits on the founder. The brief, the board and every interface show this one list."""

from functools import partial

from orgos.core.reports.feature import ReportFeature
from orgos.core.reports.items import Answer, Item
from orgos.core.signals import actions, inbox
from orgos.core.signals.lifecycle import DOTS, Signal
from orgos.core.state.priorities import RANK
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot, command
from orgos.core.state.transaction import Transaction
from orgos.files import text, times


def waiting(snap: Snapshot) -> list[Item]:
    """What waits now, without the snoozed. Get it with `snap.memo(waiting)`."""
    return [item for item in snap.memo(everything) if not item.snoozed]


def everything(snap: Snapshot) -> list[Item]:
    """Irreversible choices first, then by what each blocks, its priority and its age."""
    features = snap.features
    items = [_signal_item(snap, signal) for signal in inbox.open_for(snap, FOUNDER)]
    items += features.gather(ReportFeature, lambda feature: feature.queue_items(snap))
    items = features.refine(ReportFeature, items, lambda feature, old: feature.arrange_queue(snap, old))
    # A pass of its own, so that no number goes to an item that a later feature drops.
    items = features.refine(ReportFeature, items, lambda feature, old: feature.number_queue(snap, old))
    return sorted(items, key=_sort_key)


def as_json(snap: Snapshot, item: Item) -> dict[str, object]:
    """The item for --json. It is no TypedDict, since each kind of item adds keys of its own."""
    return {
        "n": item.n,
        "kind": item.kind,
        "id": item.id,
        "title": item.title,
        "detail": item.detail,
        "options": item.options,
        "blocks": item.blocks,
        "priority": item.priority,
        "role": item.role or None,
        "since": snap.iso(item.since),
        "snoozed_until": snap.iso(item.snoozed),
        "path": item.path or None,
        "answers": item.verbs,
        **item.data,
    }


def item_page(snap: Snapshot, item: Item) -> str:
    """One item in Markdown, with all that is needed to answer it."""
    number = f"{item.n}. " if item.n else ""
    facts = text.inline(item.facts or item.kind, limit=200)
    head = f"**{number}{text.inline(item.title, limit=300)}** ({facts})"
    # The options get a list of their own here, in place of their one line of the detail.
    detail = [line for line in item.detail if not (item.options and line.startswith("Options: "))]
    bullets = "\n".join(f"- {text.inline(line, limit=4000)}" for line in detail)
    options = "\n".join(f"{n}. {text.inline(option, limit=500)}" for n, option in enumerate(item.options, 1))
    return "\n\n".join(filter(None, (head, bullets, options, _body(snap, item))))


def _sort_key(item: Item) -> tuple[bool, int, int, float, str]:
    return not item.irreversible, -item.blocks, RANK[item.priority], item.since, item.id


def _body(snap: Snapshot, item: Item) -> str:
    if not item.body and item.is_signal and (signal := inbox.get(snap, item.id)):
        return text.quoted(inbox.body(snap, signal))
    return item.body


def _types_with_own_kind(snap: Snapshot) -> set[str]:
    declared = snap.features.gather(ReportFeature, lambda feature: feature.queue_signal_types())
    return {"escalation", "reply", *declared}


def _signal_item(snap: Snapshot, signal: Signal) -> Item:
    return Item(
        kind=signal.type if signal.type in snap.memo(_types_with_own_kind) else "signal",
        id=signal.id,
        title=signal.title,
        since=signal.start,
        command=command("signal done", signal.id),
        apply_answer=partial(_answer_signal, signal.id),
        role=snap.team.find(signal.sender) or "",
        facts=_signal_facts(snap, signal),
        blocks=1 if _holds_work_up(signal) else 0,
        priority=signal.priority,
        path=signal.path,
        verbs=("done", "text", "yes", "no"),
    )


def _holds_work_up(signal: Signal) -> bool:
    if signal.type == "escalation":
        return True
    return signal.priority == "critical" and signal.type != "reply"


def _signal_facts(snap: Snapshot, signal: Signal) -> str:
    what = f"{signal.type} from {signal.sender}" if signal.sender else signal.type
    colour = signal.colour(snap.now)
    if colour == "green":
        return f"{what}, due {snap.when(signal.due)}"
    return f"{what}, {DOTS[colour]} {times.span(snap.now - signal.due)} late"


def _answer_signal(signal_id: str, tx: Transaction, answer: Answer) -> str:
    sender = tx.team.find(inbox.find(tx, signal_id).sender)
    if answer.verb == "done" and not answer.text:  # any more words are for the sender to read
        actions.done(tx, signal_id, "")
        return "Marked done."
    if sender in (None, FOUNDER):
        actions.done(tx, signal_id, answer.text if answer.verb == "done" else answer.words)
        return "Marked done with your note, since no role sent it."
    actions.reply(tx, signal_id, answer.words)
    return f"Replied to {sender}."
