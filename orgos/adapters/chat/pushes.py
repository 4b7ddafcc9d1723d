"""Who is told what. Deciding reads the journal and the queue, so no other feature needs to know of chat."""

from collections.abc import Iterator

from orgos.adapters.chat import channels, meetings, outbox, received, wording
from orgos.adapters.chat.connection import alert_name
from orgos.adapters.chat.events import ChatDropped, ChatQueued, DropReason
from orgos.adapters.chat.outbox import Post
from orgos.adapters.chat.settings import Keys
from orgos.core.reports import queue
from orgos.core.reports.events import BriefSaved
from orgos.core.reports.items import Item
from orgos.core.signals import inbox
from orgos.core.signals.events import MET, SignalAnswered, SignalTerms
from orgos.core.signals.lifecycle import Signal
from orgos.core.state import alerts
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.features.away import absence
from orgos.features.meetings.events import MeetingEvent
from orgos.features.tasks.events import TaskAdded, TaskChange, TaskClaimed, TaskMoved, TaskReleased
from orgos.files import text, times
from orgos.files.events import Event
from orgos.files.queries import PRESENT, Not, OneOf, Where

ABOUT_SIGNAL = "signal"  # opens the `about` of a post that tells of one
LOOK_BACK = 7 * times.DAY  # older news is not pushed
# An event that follows a channel's opening may bear another machine's earlier time.
_CLOCK_MARGIN = times.HOUR
_ASKING_KINDS = ("decision", "brake")  # of the queue's items
_TASK_MOVES: tuple[type[TaskChange], ...] = (TaskAdded, TaskMoved, TaskClaimed, TaskReleased)


def owed_posts(snap: Snapshot) -> list[Post]:
    """The posts that are not yet in the outbox."""
    opened = snap.ledger.live(channels.OPENED)
    first_opened = min((opening.at for opening in opened.values()), default=snap.now)
    since = max(snap.now - LOOK_BACK, first_opened - _CLOCK_MARGIN)
    posts = [
        post
        for event in _untold_events(snap, since)
        for post in _posts_for_event(snap, event)
        if post.channel in opened and opened[post.channel].n < event.n
    ]
    for item in snap.memo(queue.waiting):
        posts += _posts_for_item(snap, item)
    # A signal may be met both as an event and as an item.
    return list({post.id: post for post in posts}.values())


def obsolete_posts(snap: Snapshot) -> dict[Post, DropReason]:
    """Waiting posts that will not be sent, with the reason."""
    keys = snap.config(Keys).record
    still_asking = {_about(item) for item in snap.memo(queue.waiting)}
    obsolete: dict[Post, DropReason] = {}
    for post in outbox.waiting(snap):
        # Settings that cannot be read remove no channel, and nor does a mistake in one: its name stays.
        if keys and post.channel not in keys.channels:
            obsolete[post] = "removed"
        elif post.kind in _ASKING_KINDS and not post.sent and post.about not in still_asking:
            obsolete[post] = "settled"
        elif _is_outdated_by_return(snap, post):
            obsolete[post] = "away"
    return obsolete


def _is_outdated_by_return(snap: Snapshot, post: Post) -> bool:
    """Whether it was held while the founder was away, and is news that the page on their return replaces."""
    away = absence.latest(snap)
    if not away or post.urgent or post.sent or not away.first_event < post.n < away.last_event:
        return False
    if post.kind in ("signal", "escalation"):
        signal = inbox.get(snap, post.about.removeprefix("signal "))
        return signal is not None and bool(signal.end)
    return post.kind in ("brief", "task")


def update_outbox(tx: Transaction) -> None:
    tx.record_housekeeping([post.queued() for post in owed_posts(tx)])
    obsolete = obsolete_posts(tx)
    for name in {post.channel for post, why in obsolete.items() if why == "removed"}:
        unsent = text.count(len(outbox.waiting(tx, name)), "message")
        message = f"The channel {name} was removed with {unsent} unsent."
        alerts.raise_alert(tx, alert_name(name, "send"), message)
    tx.record_housekeeping([ChatDropped(post=post.id, why=why) for post, why in obsolete.items()])


def _untold_events(snap: Snapshot, since: float) -> list[Event]:
    """The events that may deserve a post and have had none, in their order."""
    journal = snap.journal
    told = {queued.about for queued in journal.select(ChatQueued, Where(since=since))}
    untold: dict[object, object] = {Event.id: Not(OneOf(told))}
    moves = journal.select(_TASK_MOVES, Where({**untold, TaskChange.status: PRESENT}, since=since))
    events: list[Event] = [move for move in moves if not move.quiet]
    events += journal.select((BriefSaved, SignalAnswered), Where(untold, since=since))
    events += journal.select(meetings.POSTED_EVENTS, Where(untold, since=since))
    events += journal.select(MET, Where({SignalTerms.priority: "critical"}, since=since))
    # The critical ones were selected just above.
    lesser_escalation: dict[object, object] = {
        SignalTerms.type: "escalation",
        SignalTerms.priority: Not("critical"),
    }
    events += journal.select(MET, Where(lesser_escalation, since=since))
    return sorted(events, key=lambda event: (event.n, event.id))


def _posts_for_event(snap: Snapshot, event: Event) -> Iterator[Post]:
    if isinstance(event, BriefSaved):
        for name in channels.for_recipient(snap, FOUNDER):
            yield Post(channel=name, about=event.id, kind="brief", text=wording.saved_brief(snap, event.path))
    elif isinstance(event, TaskChange):
        yield from _posts_for_move(snap, event)
    elif isinstance(event, MeetingEvent):
        yield from meetings.posts_for(snap, event)
    elif isinstance(event, SignalAnswered):
        yield from _posts_for_answer(snap, event)
    elif isinstance(event, SignalTerms):
        yield from _posts_for_signal(snap, event.signal)


def _posts_for_move(snap: Snapshot, move: TaskChange) -> Iterator[Post]:
    recipients = move.told or (move.assignee or "",)
    names = {name for recipient in recipients for name in channels.for_recipient(snap, recipient)}
    for name in sorted(names):
        yield Post(channel=name, about=move.id, kind="task", text=wording.describe_move(move))


def _posts_for_answer(snap: Snapshot, answer: SignalAnswered) -> Iterator[Post]:
    """What the founder asked for in a chat is reported done in that chat."""
    signal = inbox.get(snap, answer.signal) if answer.signal else None
    if signal and (origin := received.origin_channel(snap, signal)):
        note = text.quoted(answer.note or "")
        words = f"{answer.actor} has done: {signal.title}\n{note}"
        yield Post(channel=origin, about=answer.id, kind="reply", text=words)


def _posts_for_item(snap: Snapshot, item: Item) -> Iterator[Post]:
    if item.kind in ("signal", "escalation", "reply"):
        yield from _posts_for_signal(snap, item.id)
        return
    is_critical = item.priority == "critical"
    is_own_pause = item.id.startswith("pause:")  # which is no news to the founder
    if is_critical or (item.kind in _ASKING_KINDS and not is_own_pause):
        for name in channels.for_recipient(snap, FOUNDER):
            post = Post(channel=name, about=_about(item), kind=item.kind, urgent=is_critical)
            # The words come last, since at most ticks the post is old and they are not needed.
            if not outbox.was_queued(snap, post):
                yield post._replace(text=wording.describe_item(item, channels.usable(snap)[name]))


def _posts_for_signal(snap: Snapshot, signal_id: str) -> Iterator[Post]:
    signal = inbox.get(snap, signal_id)
    if signal is None or signal.state(snap.now) == "scheduled":
        return
    if signal.end and FOUNDER in signal.to:
        return  # it no longer waits on the founder
    item = snap.memo(_items_by_id).get(signal.id)
    kind = signal.type if signal.type in ("escalation", "reply") else "signal"
    for name in sorted(_channels_for_signal(snap, signal, in_queue=item is not None)):
        post = Post(
            channel=name, about=f"{ABOUT_SIGNAL} {signal.id}", kind=kind, urgent=signal.priority == "critical"
        )
        if not outbox.was_queued(snap, post):
            yield post._replace(text=wording.describe_signal(snap, signal, item, channels.usable(snap)[name]))


def _channels_for_signal(snap: Snapshot, signal: Signal, *, in_queue: bool) -> set[str]:
    names: set[str] = set()
    if signal.priority == "critical" and signal.sender != FOUNDER:
        names.update(channels.for_recipient(snap, FOUNDER))
    if signal.type == "escalation":
        for share in signal.to:
            names.update(channels.for_recipient(snap, snap.team.follow(share)))
    origin = received.origin_channel(snap, signal) if in_queue else None
    if origin and origin in channels.usable(snap):
        names.add(origin)
    return names


def _items_by_id(snap: Snapshot) -> dict[str, Item]:
    return {item.id: item for item in snap.memo(queue.waiting)}


def _about(item: Item) -> str:
    """What an item's post is about. With the number in it, an item that returns to the queue is posted again."""
    about = f"{item.kind} {item.id} {item.n}"
    # So is one about which a role has answered the founder's question.
    answers = sum(turn.speaker != FOUNDER for turn in item.exchange)
    return f"{about} {answers}" if answers else about
