"""Polling the bots. A service is told to move on only after the journal has the message's effect."""

import os

from orgos.adapters.chat import channels, received, services
from orgos.adapters.chat.channels import Channel
from orgos.adapters.chat.connection import Line
from orgos.adapters.chat.services import Message
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot

PAGES = 20  # a turn; the rest waits for the next tick


def groups(snap: Snapshot) -> list[dict[str, Channel]]:
    """The channels that one poll serves: all those of a Telegram bot, or those of one Discord channel."""
    found: dict[tuple[str, ...], dict[str, Channel]] = {}
    for name, channel in channels.usable(snap).items():
        if channel.founder_id:
            source = channel.chat if channel.kind == "discord" else os.environ.get(channel.variable, name)
            found.setdefault((channel.kind, channel.base_url, source), {})[name] = channel
    return list(found.values())


def poll(group: dict[str, Channel], line: Line) -> None:
    discord = line.channel.kind == "discord"
    fetch = services.discord_messages if discord else services.telegram_updates
    # Telegram keeps the place itself, and its numbers start afresh after an idle week.
    after = (line.notes().get("after") or start(line)) if discord else None
    for _ in range(PAGES):
        page = fetch(line.channel, after)
        for message in page:
            if name := _channel_of(group, message):
                _take(line, name, message)
            after = message.position
        if discord:
            line.note(after=after)
        if len(page) < (services.PAGE if discord else 1):
            break


def start(line: Line) -> int:
    """Where to read a Discord channel from. What it held before orgos first looked is no order to orgos."""
    with line.company.read() as snap:
        known = snap.ledger.live(received.POSITIONS).get(line.channel.chat)
    if known is None:
        known = max(
            (message.position for message in services.discord_messages(line.channel, None)), default=0
        )
        with line.company.write() as tx:
            tx.untyped_record("chat.listening", source=line.channel.chat, position=known)
    return known


def _channel_of(group: dict[str, Channel], message: Message) -> str | None:
    """None for what is not the founder's, or was written somewhere else."""
    own = {name: channel for name, channel in group.items() if channel.founder_id == message.author}
    here = [name for name, channel in own.items() if channel.address.casefold() in message.chats]
    in_thread = (name for thread in (message.thread, "") for name in here if own[name].thread == thread)
    return next(in_thread, None)


def _take(line: Line, name: str, message: Message) -> None:
    from orgos.adapters.chat import commands

    place = (
        {"source": line.channel.chat, "position": message.position} if line.channel.kind == "discord" else {}
    )
    with line.company.act(FOUNDER) as tx:
        if tx.ledger.get(received.RECEIVED, message.id) is None:
            commands.obey(tx, name, message, place)
