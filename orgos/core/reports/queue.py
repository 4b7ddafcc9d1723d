"""All that waits on the founder. The brief, the board and every interface show this one list."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from orgos.core.signals import actions, inbox
from orgos.core.signals.lifecycle import DOTS, Signal
from orgos.core.state.priorities import RANK
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot, command
from orgos.files import text, times

if TYPE_CHECKING:
    from orgos.core.state.transaction import Transaction

_KINDS = ("escalation", "reply", "deliverable", "checklist", "garden", "attention")  # types of signal


class Answer(NamedTuple):
    verb: str  # yes, no, option, always, done or text
    text: str = ""  # the founder's own words, after the verb
    option: int | None = None
    whole: str = ""  # as it was typed

    @property
    def words(self) -> str:
        """The answer as a message to pass on."""
        parts = (self.verb != "text" and self.verb, self.option, self.text)
        return self.whole or " ".join(str(part) for part in parts if part)


class Item(NamedTuple):
    """`settle` applies the founder's answer and says what it did, or raises if that answer makes no sense."""

    kind: str
    id: str  # with `kind`, the same for as long as it waits
    title: str
    since: float
    command: str  # settles it without the queue's numbers
    settle: Callable[["Transaction", Answer], str]
    role: str = ""  # who raised it
    facts: str = ""  # a few words, on the title's line
    detail: tuple[str, ...] = ()  # lines below it
    options: tuple[str, ...] = ()
    blocks: int = 0  # how many things wait on it in turn
    priority: str = "normal"
    path: str = ""
    data: dict[str, Any] = {}  # more for --json
    n: int | None = None
    verbs: tuple[str, ...] = ("yes", "no", "done", "text")  # those to offer, the likeliest first
    body: str = ""  # Markdown to read before answering, such as a diff
    snoozed: float | None = None  # until when


def items(snap: Snapshot) -> list[Item]:
    """What waits now, without the snoozed. Get it with `snap.memo(items)`."""
    return [item for item in snap.memo(everything) if not item.snoozed]


def everything(snap: Snapshot) -> list[Item]:
    """Decisions first, then by what each blocks, its priority and its age."""
    found = [_of_signal(snap, signal) for signal in inbox.of(snap, FOUNDER)]
    found += snap.hooks.gather("queue", snap)
    for arrange in (*snap.hooks["arrange"], *snap.hooks["number"]):
        found = arrange(snap, found)
    return sorted(found, key=lambda i: (i.kind != "decision", -i.blocks, RANK[i.priority], i.since, i.id))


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


def page(snap: Snapshot, item: Item) -> str:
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
        signal.type if signal.type in _KINDS else "signal",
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
