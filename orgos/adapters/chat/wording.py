"""The words of each kind of post."""

from contextlib import suppress

from orgos.adapters.chat import markup
from orgos.adapters.chat.settings import Channel
from orgos.core.reports.items import Item
from orgos.core.signals import inbox
from orgos.core.signals.lifecycle import Signal
from orgos.core.state.snapshot import Snapshot
from orgos.features.tasks.events import TaskChange
from orgos.files import text
from orgos.files.errors import OrgosError

_LONGEST_QUOTE = 3000  # characters of a signal's or decision's text
_TURNS_SHOWN = 4


def headline(item: Item) -> str:
    number = f"[{item.n}] " if item.n else ""
    title = text.one_line(item.title, limit=200)
    facts = text.one_line(item.facts or item.kind, limit=200)
    return f"{number}{title} ({facts})"


def describe_item(item: Item, channel: Channel) -> str:
    details = [text.one_line(line, limit=500) for line in item.detail]
    turns = [f"{turn.speaker}:\n{_quote(turn.text)}" for turn in item.exchange[-_TURNS_SHOWN:]]
    return _join_lines(headline(item), *details, _quote(item.body), *turns, _how_to_answer(item, channel))


def describe_signal(snap: Snapshot, signal: Signal, item: Item | None, channel: Channel) -> str:
    """`item` is the signal's entry in the founder's queue, if it has one."""
    first_line = headline(item) if item else _signal_headline(signal)
    if signal.priority == "critical":
        first_line = f"CRITICAL {first_line}"
    # The first line has the title already.
    body = inbox.body(snap, signal).removeprefix(f"# {signal.title}")
    hint = _how_to_answer(item, channel) if item else ""
    return _join_lines(first_line, _quote(body), hint)


def describe_move(move: TaskChange) -> str:
    statuses = " → ".join(_shorten(status) for status in (move.previous, move.status) if status)
    facts = [_shorten(move.task)]
    if move.assignee:
        facts.append(f"assignee {_shorten(move.assignee)}")
    if move.pr:
        facts.append(f"pr {_shorten(move.pr)}")
    return f"{_shorten(move.title)}: {statuses} ({', '.join(facts)})\n{_quote(_shorten(move.note))}"


def saved_brief(snap: Snapshot, path: str) -> str:
    with suppress(OrgosError):
        return markup.strip_markdown(snap.docs.text(path, text.MIB)) or f"{path} is empty."
    return f"{path} was saved, and can no longer be read."


def _signal_headline(signal: Signal) -> str:
    sender = f" from {signal.sender}" if signal.sender else ""
    return f"{text.one_line(signal.title, limit=200)} ({signal.type}{sender} to {', '.join(signal.to)})"


def _how_to_answer(item: Item, channel: Channel) -> str:
    if not (item.n and channel.receives):
        return "Answer it with: orgos review"
    lines = [f"{item.n} {choice.words}: {text.one_line(choice.effect, limit=400)}" for choice in item.choices]
    return "Answer: " + "\nor ".join(lines)


def _quote(words: str) -> str:
    """Set off, so that an agent's lines cannot pass for another item of the queue."""
    quoted = text.quoted(words[:_LONGEST_QUOTE])
    if len(words) > _LONGEST_QUOTE:
        quoted += f"\n[and {len(words) - _LONGEST_QUOTE} more characters: read them in orgos review]"
    return quoted


def _shorten(value: str | None) -> str:
    return text.one_line(value or "", limit=300)


def _join_lines(*lines: str) -> str:
    return "\n".join(line for line in lines if line)
