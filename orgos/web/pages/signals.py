"""Signals: the open ones against their SLAs, the closed ones, and one signal's thread."""

from typing import NamedTuple, TypedDict

from orgos.core.company import Company
from orgos.core.reports import signal_answers
from orgos.core.reports.items import Choice
from orgos.core.signals import inbox, signal_files, threads
from orgos.core.signals.lifecycle import Signal
from orgos.core.signals.reconcile import Reconciliation
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot
from orgos.files.errors import Problem
from orgos.web import seen, warm_signals
from orgos.web.address import Address, Paged
from orgos.web.pages import signal_lists
from orgos.web.rendering import Frame, Page

_THREAD_SIGNALS_A_PAGE = 30


class Row(NamedTuple):
    signal: Signal
    state: str
    colour: str
    sla_used: float  # 1 when it is due, and 2 when it turns red
    waiting_on: list[str]
    back: float | None  # when one that is snoozed or scheduled is next shown
    is_met: bool  # until a writing command meets it, its expiry may move with the clock
    body: str = ""


class Button(NamedTuple):
    action: str
    label: str
    effect: str  # what it will do, and to whom
    asks_first: bool = False


class Handling(NamedTuple):
    """What the founder can do with the chosen signal."""

    seen: object
    buttons: list[Button]  # the first sends their words
    forwards_from: str
    is_snoozed: bool


class _Values(TypedDict):
    listed: Paged[Row]
    counts: dict[str, int]
    batches: Paged[int] | None
    batch_size: int
    is_filtered: bool
    chosen: Row | None
    handling: Handling | None
    thread: Paged[Row]
    unreadable: Paged[Problem]
    recipients: list[str]
    types: list[str]


def read_page(company: Company, here: Address) -> Page:
    with warm_signals.read(company) as snap:
        lists = signal_lists.read(snap, here)
        chosen = inbox.find(snap, here["id"]) if here["id"] else None
        thread = here.paged(inbox.thread(snap, chosen) if chosen else [], _THREAD_SIGNALS_A_PAGE, key="part")
        values = _Values(
            listed=lists.listed.map(lambda signal: _row(snap, signal)),
            counts=lists.counts,
            batches=lists.batches,
            batch_size=signal_lists.ENDINGS_A_BATCH,
            is_filtered=any(here[name] for name in signal_lists.FILTERS),
            chosen=_row(snap, chosen) if chosen else None,
            handling=_handling(snap, chosen) if chosen else None,
            thread=thread.map(lambda signal: _row(snap, signal, inbox.body(snap, signal))),
            unreadable=here.paged_problems(inbox.unreadable_files(snap).values()),
            recipients=list(dict.fromkeys([FOUNDER, *snap.team.roles, *snap.team.departments])),
            types=_types(snap, here, [*inbox.pending(snap), *lists.listed.rows]),
        )
        return Page("signals.html", Frame(snap), values)


def _types(snap: Snapshot, here: Address, signals: list[Signal]) -> list[str]:
    declared = map(signal_files.type_name, signal_files.declared_types(snap))
    return sorted({*declared, *(signal.type for signal in signals), here["type"]} - {""})


def _row(snap: Snapshot, signal: Signal, body: str = "") -> Row:
    clock_stopped = signal.ended if signal.end else snap.now
    elapsed = max(clock_stopped - signal.start, 0)
    sla = max(signal.due - signal.start, 1)
    state = signal.state(snap.now)
    returns = [until for _, until in signal.snoozed if until > snap.now]
    return Row(
        signal=signal,
        state=state,
        colour=signal.colour(snap.now),
        sla_used=elapsed / sla,
        is_met=signal.path not in snap.memo(Reconciliation).new_files,
        waiting_on=inbox.waiting_on(snap, signal),
        back=min(returns, default=signal.start) if state == "scheduled" else None,
        body=body,
    )


def _handling(snap: Snapshot, signal: Signal) -> Handling:
    waits_on_founder = FOUNDER in inbox.waiting_on(snap, signal)
    return Handling(
        seen=seen.of_signal(snap, signal),
        buttons=_own_buttons(snap, signal) if waits_on_founder else _standing_in_buttons(snap, signal),
        forwards_from="you" if waits_on_founder else ", ".join(inbox.waiting_on(snap, signal)),
        is_snoozed=signal.awake(snap.now) != signal.waiting,
    )


def _own_buttons(snap: Snapshot, signal: Signal) -> list[Button]:
    """The same choices, in the same words, as the queue offers."""
    choices: dict[str, Choice] = {choice.verb: choice for choice in signal_answers.choices(snap, signal)}
    buttons = [
        Button(action="reply", label=choices["text"].label, effect=choices["text"].effect),
        Button(action="done", label=choices["done"].label, effect=choices["done"].effect),
    ]
    if others := [name for name in inbox.waiting_on(snap, signal) if name != FOUNDER]:
        buttons.append(_nudge_button(", ".join(others)))
    return buttons


def _standing_in_buttons(snap: Snapshot, signal: Signal) -> list[Button]:
    """For a signal that waits on roles alone."""
    waiting = ", ".join(inbox.waiting_on(snap, signal))
    buttons = [_nudge_button(waiting)]
    other_side = ", ".join(threads.other_side(snap, FOUNDER, signal))
    if other_side and not threads.is_party(snap, FOUNDER, signal):
        effect = f"Sends your words to {other_side}, and closes it for {waiting}."
        buttons.append(Button(action="reply", label=f"Answer {other_side}", effect=effect, asks_first=True))
    effect = f"Closes it for {waiting}. Your words stay with it as a note, and nobody is told."
    return [*buttons, Button(action="done", label="Close it", effect=effect, asks_first=True)]


def _nudge_button(names: str) -> Button:
    return Button(
        action="nudge", label=f"Nudge {names}", effect=f"Sends your words to {names}. The signal stays open."
    )
