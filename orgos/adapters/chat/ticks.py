"""Chat's part of a tick. Each connection has a thread, so a service that hangs holds up no other, and no run."""

import os
import re
import threading
import time
from collections.abc import Callable, Container, Iterable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from orgos.core.company import Company
from orgos.core.state import alerts, machines, settings
from orgos.core.state.snapshot import Snapshot
from orgos.files import text
from orgos.files.errors import OrgosError

if TYPE_CHECKING:
    from orgos.adapters.chat.connection import Connection

# The seconds that a tick waits for a connection before it goes on. The process still waits at its exit.
PATIENCE = 2


def receive_and_send(company: Company) -> None:
    """Receiving comes first, so that a role which an answer wakes runs in this very tick."""
    if _uses_chat(company):
        with suppress(OrgosError, OSError):
            _wait_for(_start_receiving(company))
            _start_sending(company)


def finish_sending(company: Company) -> None:
    """Send what the tick has added, once the threads from its start have let go of their connections."""
    if _uses_chat(company):
        with suppress(OrgosError, OSError):
            _wait_for(thread for thread in threading.enumerate() if thread.name.startswith("chat send"))
            _wait_for(_start_sending(company))


def _uses_chat(company: Company) -> bool:
    if os.environ.get("ORGOS_ROLE"):
        return False  # a tick that an agent starts has no tokens, and could not act as the founder
    with suppress(OrgosError):
        # A look at the text spares a company with no channel all the imports below.
        return bool(re.search(r"(?im)^[^#\n]*channels", text.read(company.root, settings.PATH)))
    return False


def _start_receiving(company: Company) -> list[threading.Thread]:
    """Returns the threads that are worth waiting for: not those of a connection that is known to be down."""
    from orgos.adapters.chat import receiving
    from orgos.adapters.chat.connection import Connection

    with company.read() as snap:
        if not machines.is_here(snap):
            return []  # only the primary receives and sends, or each machine would
        groups = receiving.group_channels(snap)
        raised = alerts.raised(snap)
    threads = []
    for group in groups:
        # A group's channels are served by one poll, so the first stands for them all.
        name, channel = next(iter(group.items()))
        connection = Connection(company, name, channel, "receive")
        thread = _start_thread(connection, partial(receiving.poll, group), raised)
        if connection.alert_name not in raised:
            threads.append(thread)
    return threads


def _start_sending(company: Company) -> list[threading.Thread]:
    from orgos.adapters.chat import pushes, sending

    with company.read() as snap:
        if not machines.is_here(snap):
            return []
        connections = _connections_with_posts(company, snap)
        raised = alerts.raised(snap)
        outbox_is_stale = pushes.owed_posts(snap) or pushes.obsolete_posts(snap)
    # At most ticks nothing is new, and then no transaction is opened.
    if outbox_is_stale:
        with company.write() as tx:
            pushes.update_outbox(tx)
            connections = _connections_with_posts(company, tx)
    return [_start_thread(connection, sending.send_due_posts, raised) for connection in connections]


def _connections_with_posts(company: Company, snap: Snapshot) -> list["Connection"]:
    from orgos.adapters.chat import channels, sending
    from orgos.adapters.chat.connection import Connection

    return [
        Connection(company, name, channel, "send")
        for name, channel in channels.usable(snap).items()
        if sending.due_posts(snap, name)
    ]


def _start_thread(
    connection: "Connection", work: Callable[["Connection"], None], raised_alerts: Container[str]
) -> threading.Thread:
    use = partial(connection.use, work, has_alert=connection.alert_name in raised_alerts)
    thread = threading.Thread(target=use, name=f"chat {connection.direction} {connection.name}", daemon=False)
    thread.start()
    return thread


def _wait_for(threads: Iterable[threading.Thread]) -> None:
    deadline = time.monotonic() + PATIENCE
    for thread in threads:
        thread.join(max(0, deadline - time.monotonic()))
