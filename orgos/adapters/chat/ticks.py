"""The tick hooks. Each line has a thread of its own, so a service that hangs holds up no other, and no run."""

import os
import re
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from orgos.core.company import Company
from orgos.core.state import alerts, machines, settings
from orgos.core.state.snapshot import Snapshot
from orgos.files import text
from orgos.files.errors import OrgosError

if TYPE_CHECKING:
    from orgos.adapters.chat.connection import Line

PATIENCE = 2  # seconds that a tick waits for a line before it goes on. The process still waits at its exit.


def before(company: Company) -> None:
    """Listen first, so that a role which an answer wakes runs in this very tick."""
    if _in_use(company):
        with suppress(OrgosError, OSError):
            _wait(_listen(company))
            _push(company)


def after(company: Company) -> None:
    if _in_use(company):
        with suppress(OrgosError, OSError):
            _wait(thread for thread in threading.enumerate() if thread.name.startswith("chat send"))
            _wait(_push(company))


def _in_use(company: Company) -> bool:
    """A tick that an agent starts has no tokens, and could not act as the founder."""
    with suppress(OrgosError):
        written = text.read(company.root, settings.PATH)
        return not os.environ.get("ORGOS_ROLE") and bool(re.search(r"(?im)^[^#\n]*channels", written))
    return False


def _listen(company: Company) -> list[threading.Thread]:
    from orgos.adapters.chat import receiving
    from orgos.adapters.chat.connection import Line

    with company.read() as snap:
        groups, down = receiving.groups(snap) if machines.is_here(snap) else [], alerts.raised(snap)
    lines = [(Line(company, *next(iter(group.items())), "receive"), group) for group in groups]
    started = [(line, _start(line, partial(receiving.poll, group), down)) for line, group in lines]
    return [thread for line, thread in started if line.key not in down]


def _push(company: Company) -> list[threading.Thread]:
    from orgos.adapters.chat import channels, pushes, sending
    from orgos.adapters.chat.connection import Line

    def due(snap: Snapshot) -> list[Line]:
        usable = channels.usable(snap).items()
        return [Line(company, name, channel, "send") for name, channel in usable if sending.due(snap, name)]

    with company.read() as snap:
        if not machines.is_here(snap):
            return []
        lines, down, news = due(snap), alerts.raised(snap), pushes.owed(snap) or pushes.pointless(snap)
    if news:
        with company.write() as tx:
            pushes.collect(tx)
            lines = due(tx)
    return [_start(line, sending.drain, down) for line in lines]


def _start(line: "Line", work: Callable[["Line"], None], down: dict[str, str]) -> threading.Thread:
    name = f"chat {line.way} {line.name}"
    thread = threading.Thread(target=line.use, args=(work, line.key in down), name=name, daemon=False)
    thread.start()
    return thread


def _wait(threads: Iterable[threading.Thread]) -> None:
    deadline = time.monotonic() + PATIENCE
    for thread in threads:
        thread.join(max(0, deadline - time.monotonic()))
