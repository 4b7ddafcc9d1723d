"""Who is told what. Deciding reads the journal and the queue, so no other feature needs to know of chat."""

from collections.abc import Iterator
from contextlib import suppress

from orgos.adapters.chat import channels, markup, outbox, received
from orgos.adapters.chat.outbox import OUTBOX, Post
from orgos.core.reports import queue
from orgos.core.reports.items import Item
from orgos.core.signals import inbox
from orgos.core.signals.lifecycle import MET, Signal
from orgos.core.state import alerts
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.files import text, times
from orgos.files.errors import OrgosError
from orgos.files.journal import Line

LOOK_BACK = 7 * times.DAY
QUOTED = 3000  # characters of a signal's or decision's text
_ASKING = ("decision", "brake")  # of the queue; the founder's own pause is no news
_MOVES = ("task.added", "task.moved", "task.claimed", "task.released")
_UNTOLD = f"""at >= ?1 AND (
    event IN {("brief.saved", "signal.answered", *_MOVES)} OR event IN {MET} AND (
        json_extract(line, '$.priority') = 'critical' OR json_extract(line, '$.type') = 'escalation')
) AND coalesce(json_extract(line, '$.quiet'), 0) = 0 AND id NOT IN (
    SELECT coalesce(json_extract(line, '$.about'), '') FROM events WHERE event = 'chat.queued' AND at >= ?1)"""


def owed(snap: Snapshot) -> list[Post]:
    """The posts that are not yet in the outbox."""
    opened = snap.ledger.live(channels.OPENED)
    since = max(snap.now - LOOK_BACK, min((at for _, at in opened.values()), default=snap.now) - times.HOUR)
    posts = [
        post
        for event in snap.journal.untyped_select(_UNTOLD, since)
        for post in _of_event(snap, event)
        if post.channel in opened and opened[post.channel][0] < event.n
    ]
    posts += (post for item in snap.memo(queue.waiting) for post in _of_item(snap, item))
    return list({post.id: post for post in posts}.values())


def pointless(snap: Snapshot) -> dict[Post, str]:
    """Waiting posts that will not be sent, with the reason."""
    keys = snap.config(channels.Keys).record
    asking = {_about(item) for item in snap.memo(queue.waiting)}
    found = {}
    for post in outbox.waiting(snap):
        if keys and post.channel not in keys.channels:
            found[post] = "removed"
        elif post.kind in _ASKING and not post.sent and post.about not in asking:
            found[post] = "settled"
    return found


def collect(tx: Transaction) -> None:
    tx.untyped_append([{"event": "chat.queued", **post.fields()} for post in owed(tx)])
    dropped = pointless(tx)
    for name in {post.channel for post, why in dropped.items() if why == "removed"}:
        left = text.count(len(outbox.waiting(tx, name)), "message")
        alerts.raise_alert(tx, f"channel-{name}-send", f"The channel {name} was removed with {left} unsent.")
    tx.untyped_append(
        [{"event": "chat.dropped", "post": post.id, "why": why} for post, why in dropped.items()]
    )


def _of_event(snap: Snapshot, event: Line) -> Iterator[Post]:
    data = event.data
    if event.name == "brief.saved":
        for name in channels.of(snap, FOUNDER):
            yield Post(name, event.id, "brief", _brief(snap, str(data.get("path"))))
    elif event.name in _MOVES:
        told = data.get("told") or [data.get("assignee", "")]
        names = {name for recipient in told for name in channels.of(snap, str(recipient))}
        yield from (Post(name, event.id, "task", _move(event)) for name in sorted(names) if "status" in data)
    elif signal := inbox.get(snap, str(data.get("signal"))):
        if event.name != "signal.answered":
            yield from _of_signal(snap, signal)
        elif origin := received.origin(snap, signal):
            note = text.quoted(str(data.get("note", "")))
            yield Post(origin, event.id, "reply", f"{event.actor} has done: {signal.title}\n{note}")


def _of_item(snap: Snapshot, item: Item) -> Iterator[Post]:
    if item.kind in ("signal", "escalation", "reply"):
        if signal := inbox.get(snap, item.id):
            yield from _of_signal(snap, signal)
    elif item.priority == "critical" or (item.kind in _ASKING and not item.id.startswith("pause:")):
        for name in channels.of(snap, FOUNDER):
            post = Post(name, _about(item), item.kind, "", item.priority == "critical")
            if _is_new(snap, post):
                lines = [
                    headline(item),
                    *(text.one_line(line, 500) for line in item.detail),
                    _quote(item.body),
                ]
                yield post._replace(text="\n".join(filter(None, [*lines, _hint(snap, name, item)])))


def _of_signal(snap: Snapshot, signal: Signal) -> Iterator[Post]:
    critical, waiting = signal.priority == "critical", snap.memo(_items_by_id).get(signal.id)
    if signal.state(snap.now) == "scheduled" or (signal.end and FOUNDER in signal.to):
        return
    names = set(channels.of(snap, FOUNDER) if critical and signal.sender != FOUNDER else ())
    if signal.type == "escalation":
        names.update(name for share in signal.to for name in channels.of(snap, snap.team.follow(share)))
    if waiting and (origin := received.origin(snap, signal)) in channels.usable(snap):
        names.add(str(origin))
    for name in sorted(names):
        kind = signal.type if signal.type in ("escalation", "reply") else "signal"
        if _is_new(snap, post := Post(name, f"signal {signal.id}", kind, "", critical)):
            facts = f"{signal.type}{signal.sender and ' from '}{signal.sender} to {', '.join(signal.to)}"
            head = headline(waiting) if waiting else f"{text.one_line(signal.title, 200)} ({facts})"
            body = inbox.body(snap, signal).removeprefix(f"# {signal.title}")
            hint = _hint(snap, name, waiting) if waiting else ""
            lines = [f"CRITICAL {head}" if critical else head, _quote(body), hint]
            yield post._replace(text="\n".join(filter(None, lines)))


def _items_by_id(snap: Snapshot) -> dict[str, Item]:
    return {item.id: item for item in snap.memo(queue.waiting)}


def _is_new(snap: Snapshot, post: Post) -> bool:
    return snap.ledger.get(OUTBOX, post.id) is None


def _about(item: Item) -> str:
    return f"{item.kind} {item.id} {item.n}"


def headline(item: Item) -> str:
    number = f"[{item.n}] " if item.n else ""
    return f"{number}{text.one_line(item.title, 200)} ({text.one_line(item.facts or item.kind, 200)})"


def _hint(snap: Snapshot, name: str, item: Item) -> str:
    if not (item.n and channels.usable(snap)[name].founder_id):
        return "Answer it with: orgos review"
    verbs = ["YOUR WORDS" if verb == "text" else verb for verb in item.verbs or ("snooze",)]
    return "Answer: " + ", ".join(
        f"{item.n} {verb}" for verb in verbs + (["option 1"] if item.options else [])
    )


def _quote(words: str) -> str:
    """Set off, so that an agent's lines cannot pass for another item of the queue."""
    left = len(words) - QUOTED
    more = f"\n[and {left} more characters: read them in orgos review]" if left > 0 else ""
    return text.quoted(words[:QUOTED]) + more


def _brief(snap: Snapshot, path: str) -> str:
    with suppress(OrgosError):
        return markup.plain(snap.docs.text(path, text.MIB)) or f"{path} is empty."
    return f"{path} was saved, and can no longer be read."


def _move(event: Line) -> str:
    said = {name: text.one_line(str(value), 300) for name, value in event.data.items() if value}
    states = " → ".join(said[name] for name in ("previous", "status") if name in said)
    facts = [said.get("task", ""), *(f"{name} {said[name]}" for name in ("assignee", "pr") if name in said)]
    return f"{said.get('title')}: {states} ({', '.join(facts)})\n{_quote(said.get('note', ''))}"
