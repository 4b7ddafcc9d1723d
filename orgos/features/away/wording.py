"""What the roles and the founder are told of an absence."""

from collections.abc import Iterator

from orgos.core.reports.page import Entry, Rank, Remedy, Section, Subject
from orgos.core.signals import inbox
from orgos.core.signals.lifecycle import Signal
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot
from orgos.features.away import absence
from orgos.features.away.absence import Absence
from orgos.features.away.events import AwayLent
from orgos.files import times
from orgos.files.queries import Bookmark
from orgos.files.text import inline


def for_role(snap: Snapshot, role: str) -> str:
    """A line for its boot, or "" while the founder is here."""
    away = absence.current(snap)
    if not away:
        return ""
    opening = f"The founder is away until {snap.when(away.until)}."
    deputy = absence.deputy(snap)
    if deputy == role:
        return f"{opening} You get their signals: forward back what only they can settle."
    if deputy:
        return f"{opening} {deputy} gets their signals. Decisions wait."
    return f"{opening} Signals and decisions for them wait."


def for_sender(snap: Snapshot, away: Absence) -> str:
    """What becomes of a signal to the founder."""
    opening = f"The founder is away until {snap.when(away.until)}."
    if deputy := absence.deputy(snap):
        return f"{opening} It goes to {deputy}, unless it is from or for {deputy} already, or is an answer."
    return f"{opening} It waits for them, and does not turn late."


def for_founder(snap: Snapshot) -> str:
    """What the absence does, and to whom."""
    away = absence.current(snap)
    if not away:
        return "You are not away."
    lines = [f"You are away until {snap.when(away.until)}, and each role is told so when it boots."]
    if deputy := absence.deputy(snap):
        lines.append(
            f"{deputy} gets the signals that are for you, and those that it leaves come back to you."
        )
        lines.append("One-way decisions, held actions, proposals and answers to you go to nobody else.")
    else:
        lines.append("You have no deputy.")
    lines.append("What waits on you does not turn late or expire, and chat pushes only what is critical.")
    lines.append("Your return brings one page on what happened. To come back sooner: orgos away --end")
    return "\n".join(lines)


def status_line(snap: Snapshot) -> str:
    away = absence.current(snap)
    if not away:
        return ""
    deputy = absence.deputy(snap)
    standing_in = f", and {inline(deputy)} stands in" if deputy else ""
    return f"You are away until {snap.when(away.until)}{standing_in}."


def brief_sections(snap: Snapshot) -> Iterator[Section]:
    away = absence.latest(snap)
    if line := status_line(snap):
        entry = Entry(line, "`orgos away --end`", remedies=[Remedy("come back")])
        yield Section(title="Away", entries=[entry], rank=Rank.NOTICES)
    elif away and snap.now < away.until + absence.WELCOME_BACK_SECONDS:
        left_at = times.show(away.since, snap.zone, "%Y-%m-%dT%H:%M")
        saved = f", or {inline(away.account_path)}" if away.account_path else ""
        entry = Entry(
            "What happened while you were away:",
            f"`orgos brief --since {left_at}`{saved}",
            subject=Subject("period", left_at),
        )
        yield Section(title="Welcome back", entries=[entry], rank=Rank.TOP)


def deputy_section(snap: Snapshot, since: Bookmark) -> Section:
    """What deputies did with the founder's signals. Those that came back are in the queue."""
    lent = {loan.signal: loan.deputy for loan in snap.journal.since(since, AwayLent)}
    entries = []
    for signal_id, deputy in reversed(lent.items()):
        signal = inbox.get(snap, signal_id)
        if signal and FOUNDER not in inbox.waiting_on(snap, signal):
            words = _describe_handling(snap, signal, snap.team.find(deputy) or deputy)
            entries.append(Entry(words, subject=Subject("signal", signal.id)))
    return Section(
        title="Handled by your deputy",
        entries=entries,
        see_more="orgos signal list --all",
        rank=Rank.ANSWERS,
    )


def _describe_handling(snap: Snapshot, signal: Signal, deputy: str) -> str:
    head = f"**{inline(signal.title)}** ({inline(deputy)})"
    notes = [note for note in signal.notes if snap.team.find(note.actor) == deputy]
    if not notes:
        return f"{head}: {signal.state(snap.now)}, with no word from it"
    last = notes[-1]
    words = f"{head}: {inline(last.what)}"
    return f"{words}. {inline(last.text, limit=200)}" if last.text else words
