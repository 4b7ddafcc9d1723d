"""All that waits on the founder. The brief, the board and every interface show this one list."""

import math
from functools import partial
from typing import TypedDict

from orgos.core.reports import signal_answers
from orgos.core.reports.feature import ReportFeature
from orgos.core.reports.items import Choice, Item, Verb
from orgos.core.signals import inbox
from orgos.core.signals.lifecycle import DOTS, Signal
from orgos.core.state.priorities import RANK
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot, command
from orgos.files import text, times


class ChoiceJson(TypedDict):
    verb: Verb
    option: int | None
    words: str
    label: str
    effect: str


def waiting(snap: Snapshot) -> list[Item]:
    """What waits now, without the snoozed. Get it with `snap.memo(waiting)`."""
    return [item for item in snap.memo(everything) if not item.snoozed]


def everything(snap: Snapshot) -> list[Item]:
    """Irreversible choices first, then by when each is needed, what it blocks, its priority and its age."""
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
        "choices": [_choice_json(choice) for choice in item.choices],
        "exchange": [turn._asdict() for turn in item.exchange],
        "needed_by": snap.iso(item.needed_by),
        **item.data,
    }


def item_page(snap: Snapshot, item: Item) -> str:
    """One item in Markdown, with all that there is to read before answering it."""
    number = f"{item.n}. " if item.n else ""
    facts = text.inline(item.facts or item.kind, limit=200)
    head = f"**{number}{text.inline(item.title, limit=300)}** ({facts})"
    # The options get a list of their own here, in place of their one line of the detail.
    detail = [line for line in item.detail if not (item.options and line.startswith("Options: "))]
    bullets = "\n".join(f"- {text.inline(line, limit=4000)}" for line in detail)
    options = "\n".join(f"{n}. {text.inline(option, limit=500)}" for n, option in enumerate(item.options, 1))
    turns = [f"{text.inline(turn.speaker)}:\n{text.quoted(turn.text)}" for turn in item.exchange]
    return "\n\n".join(filter(None, (head, bullets, options, _body(snap, item), *turns)))


def choices_page(item: Item) -> str:
    """Each answer that the item offers, as a command and what it will do, in Markdown."""
    return "\n".join(
        f"- `orgos answer {item.n} {choice.words}` {text.inline(choice.effect, limit=1000)}"
        for choice in item.choices
    )


def _choice_json(choice: Choice) -> ChoiceJson:
    return ChoiceJson(
        verb=choice.verb, option=choice.option, words=choice.words, label=choice.label, effect=choice.effect
    )


def _sort_key(item: Item) -> tuple[bool, float, int, int, float, str]:
    needed_by = item.needed_by or math.inf
    return not item.irreversible, needed_by, -item.blocks, RANK[item.priority], item.since, item.id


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
        apply_answer=partial(signal_answers.apply_answer, signal.id),
        role=snap.team.find(signal.sender) or "",
        facts=_signal_facts(snap, signal),
        blocks=1 if _holds_work_up(signal) else 0,
        priority=signal.priority,
        path=signal.path,
        choices=signal_answers.choices(snap, signal),
    )


def _holds_work_up(signal: Signal) -> bool:
    if signal.type == "escalation":
        return True
    return signal.priority == "critical" and signal.type != "reply"


def _signal_facts(snap: Snapshot, signal: Signal) -> str:
    what = f"{signal.type} from {signal.sender}" if signal.sender else signal.type
    if signal.is_answer_to_founder:
        return what
    colour = signal.colour(snap.now)
    if colour == "green":
        return f"{what}, due {snap.when(signal.due)}"
    return f"{what}, {DOTS[colour]} {times.span(snap.now - signal.due)} late"
