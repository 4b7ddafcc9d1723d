"""Polling the bots. A service is told to move on only after the journal has the message's effect."""

import os

from orgos.adapters.chat import channels, discord, received, telegram
from orgos.adapters.chat.connection import Connection, Notes
from orgos.adapters.chat.events import ChatListening
from orgos.adapters.chat.messages import PAGE_SIZE, Message
from orgos.adapters.chat.settings import Channel
from orgos.core.company import Company
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot

# The channels, by name, that one poll serves: all those of a Telegram bot, or those of one Discord channel.
Group = dict[str, Channel]

PAGES_PER_TICK = 20  # the rest waits for the next tick


def group_channels(snap: Snapshot) -> list[Group]:
    groups: dict[tuple[str, ...], Group] = {}
    for name, channel in channels.usable(snap).items():
        if channel.receives:
            # Telegram has one stream for all of a bot's chats, so two polls would take each other's messages.
            source = channel.chat if channel.kind == "discord" else os.environ.get(channel.variable, name)
            groups.setdefault((channel.kind, channel.base_url, source), {})[name] = channel
    return list(groups.values())


def poll(group: Group, connection: Connection) -> None:
    if connection.channel.kind == "discord":
        _poll_discord(group, connection)
    else:
        _poll_telegram(group, connection)


def discord_position(connection: Connection) -> int:
    """Where to read a Discord channel from. What it held before orgos first looked is no command to orgos."""
    channel = connection.channel
    with connection.company.read() as snap:
        position = received.read_position(snap, channel.chat)
    if position is None:
        latest = discord.fetch_messages(channel, after=None)
        position = max((message.position for message in latest), default=0)
        with connection.company.write() as tx:
            tx.record(ChatListening(source=channel.chat, position=position))
    return position


def _poll_discord(group: Group, connection: Connection) -> None:
    # The notes also count others' messages, which are not journalled, and so may be ahead of the journal.
    after = connection.read_notes().get("after") or discord_position(connection)
    for _ in range(PAGES_PER_TICK):
        page = discord.fetch_messages(connection.channel, after)
        for message in page:
            _receive(connection.company, group, message)
            after = message.position
        connection.update_notes(Notes(after=after))
        if len(page) < PAGE_SIZE:
            break


def _poll_telegram(group: Group, connection: Connection) -> None:
    # Telegram keeps the place itself, and its numbers start afresh after an idle week.
    after = None
    for _ in range(PAGES_PER_TICK):
        page = telegram.fetch_messages(connection.channel, after)
        if not page:
            break  # only this last request has told it to forget the page before
        for message in page:
            _receive(connection.company, group, message)
            after = message.position


def _receive(company: Company, group: Group, message: Message) -> None:
    name = _find_channel(group, message)
    if not name:
        return
    from orgos.adapters.chat import commands

    with company.act(FOUNDER) as tx:
        if not received.is_journalled(tx, message.id):
            commands.obey(tx, name, message)


def _find_channel(group: Group, message: Message) -> str | None:
    """None for what is not the founder's, or was written somewhere else."""
    # A thread's own channel comes before that of the whole chat.
    for thread in (message.thread, ""):
        for name, channel in group.items():
            is_here = channel.address.casefold() in message.chats and channel.thread == thread
            if is_here and channel.founder_id == message.author:
                return name
    return None
