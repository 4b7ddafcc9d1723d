"""How the morning brief words each thing that it lists. Most entries end in the command that deals with it."""

from orgos.core.reports.items import Item
from orgos.core.reports.page import Entry, Remedy, Subject
from orgos.core.signals import inbox
from orgos.core.signals.lifecycle import DOTS, Signal
from orgos.core.state.alerts import Alert
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot, command
from orgos.files import text, times
from orgos.files.errors import Problem
from orgos.files.text import inline

_MAX_DETAIL_LINES = 5
_MAX_TURNS = 2


def queue_item(snap: Snapshot, item: Item) -> str:
    number = f"**{item.n}.** " if item.n else ""
    facts = inline(item.facts or item.kind, limit=120)
    action = code(item.command)
    if item.n and (choice := item.suggested):
        answer = code(f"orgos answer {item.n} {choice.words}")
        action = f"{answer} {inline(choice.effect, limit=300)}"
    detail = list(item.detail[:_MAX_DETAIL_LINES])
    if item.kind == "reply" and (signal := inbox.get(snap, item.id)):
        detail.append(inbox.body(snap, signal))
    detail += [f"{turn.speaker}: {turn.text}" for turn in item.exchange[-_MAX_TURNS:]]
    head = f"{number}**{inline(item.title)}** ({facts}) {action}"
    return "\n".join([head, *(f"  - {inline(line, limit=240)}" for line in detail)])


def overdue_signal(snap: Snapshot, signal: Signal) -> Entry:
    """The entry of a late signal, which must wait on at least one role."""
    waiting = inbox.waiting_on(snap, signal)
    head = f"{DOTS[signal.colour(snap.now)]} **{inline(signal.title)}**"
    facts = f"{inline(', '.join(waiting), limit=60)}, {times.span(snap.now - signal.due)} late"
    close = _command("signal done", signal.id)
    subject = Subject("signal", signal.id)
    closing = Remedy("close", signal.id)
    if not snap.settings.runners:  # `orgos run` would only fail
        commands = f"{_command('signal show', signal.id)} or {close}"
        return Entry(f"{head}: {facts}.", commands, subject=subject, remedies=[closing])
    role = next(member for name in waiting if name != FOUNDER for member in snap.team.members(name))
    return Entry(
        f"{head} ({inline(signal.id)}): {facts}.",
        f"{_command('run', role)} or {close}",
        subject=subject,
        remedies=[Remedy("run", role), closing],
    )


def expired_signal(snap: Snapshot, alert: Alert) -> Entry:
    signal = inbox.get(snap, alert.id)
    who = inline(", ".join(inbox.waiting_on(snap, signal)), limit=60) if signal else "nobody"
    return Entry(
        f"**{inline(alert.text)}**: never handled by {who}.",
        f"{_command('signal reopen', alert.id)} or {_command('dismiss', alert.id)}",
        subject=Subject("signal", alert.id),
        remedies=[Remedy("reopen", alert.id), Remedy("dismiss", alert.id)],
    )


def failure(snap: Snapshot, alert: Alert) -> Entry:
    """The entry of a job or a role that is still failing."""
    again = f", {alert.times} times running" if alert.times > 1 else ""
    return Entry(
        f"**{inline(alert.id)}** ({snap.when(alert.at)}{again}) {inline(alert.text, limit=200)}",
        f"{_command('runs show', alert.run)} or {_command('dismiss', alert.id)}",
        subject=Subject("run", alert.run),
        remedies=[Remedy("retry", alert.run), Remedy("dismiss", alert.id)],
    )


def warning(name: str, message: str) -> Entry:
    return dismissable(inline(message, limit=300), name)


def file_problem(problem: Problem) -> Entry:
    line = inline(str(problem), limit=300)
    words = f"⚠️ {line}" if problem.severity == "error" else line
    return Entry(words, subject=Subject("file", problem.path))


def dismissable(words: str, name: str, subject: Subject | None = None) -> Entry:
    """An entry whose one remedy is to dismiss it by this name."""
    return Entry(words, dismiss_command(name), subject=subject, remedies=[Remedy("dismiss", name)])


def dismiss_command(name: str) -> str:
    return _command("dismiss", name)


def _command(words: str, target: str) -> str:
    return code(command(words, target))


def code(line: str) -> str:
    """A code span that a file's name cannot break out of."""
    harmless = text.one_line(line, limit=400).replace("`", "?")
    return f"`{harmless}`"
