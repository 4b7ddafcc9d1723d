"""Resetting conversations: those that roles resume, and OpenClaw's own."""

from collections.abc import Sequence

from orgos.adapters.agents import context, gateway, notices
from orgos.adapters.agents.context import Conversation
from orgos.adapters.agents.gateway import Session
from orgos.core.company import Company
from orgos.core.runner.tick import Scheduler
from orgos.core.schedule import dispatch, due
from orgos.core.schedule.requests import Request
from orgos.core.schedule.runs import Run
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.files.errors import OrgosError, unknown


def reset(company: Company, names: Sequence[str], identity: str | None, *, notes: bool = False) -> list[str]:
    """Reset roles and OpenClaw's conversations (`agent:ID:KEY`), or with no names every role.

    Gives what was reset. A role that is running finishes first. With `notes`, each has a turn to save them.
    """
    keys = [name for name in names if name.startswith("agent:")]
    with company.act(identity) as tx:
        roles = [tx.team.role(name).id for name in names if name not in keys] if names else [*tx.team.roles]
        _permit(tx, roles, keys)
        claws = [role for role in roles if notices.kind_of(tx, tx.team.roles[role]) == "openclaw"]
        team, program = tx.team, openclaw(tx) or ("openclaw",)
    found = gateway.sessions(program) if keys or claws else []
    if absent := set(keys) - {session.key for session in found}:
        raise OrgosError(unknown("conversation", absent.pop(), (session.key for session in found)))
    chosen = [it for it in found if it.key in keys or (team.find(it.agent) in claws and it.fill != 0)]
    for role in roles if notes else ():
        _save_notes(company, role, identity)
    with company.act(identity) as tx:
        tx.untyped_append(
            [{"event": "conversation.reset", "actor": tx.actor, "role": role} for role in roles]
        )
    for session in chosen:
        _reset_session(company, program, session, identity, notes=notes)
    return [*roles, *(session.key for session in chosen)]


def openclaw(snap: Snapshot) -> tuple[str, ...] | None:
    """How OpenClaw is started, if a runner uses it."""
    runners = filter(None, snap.settings.runners.values())
    return next((runner.command or ("openclaw",) for runner in runners if runner.kind == "openclaw"), None)


def job(company: Company, run: Run) -> str:
    """`do: openclaw-context`. One conversation that cannot be reset does not stop the rest."""
    with company.read() as snap:
        program = openclaw(snap) or ("openclaw",)
    found = gateway.sessions(program)
    with company.write() as tx:
        _record(tx, found)
    red, failures = [session for session in found if context.colour(session.fill) == "red"], []
    for session in red:
        try:
            _reset_session(company, program, session, None, notes=True)
        except OrgosError as error:
            failures.append(f"{session.key} is red and was not reset: {error}")
    if failures:
        raise OrgosError("; ".join(failures))
    return "".join(f"Reset {session.key} at {session.fill:.0%}.\n" for session in red)


def _record(tx: Transaction, found: list[Session]) -> None:
    """Journal each role's fullest conversation, where that has changed."""
    known = sorted((session.fill, session.agent) for session in found if session.fill is not None)
    fills = {role: round(fill, 2) for fill, agent in known if (role := tx.team.find(agent)) in tx.team.roles}
    shown = {role: gauge.fill for role, gauge in context.gauges(tx).items()}
    changed = {role: fill for role, fill in fills.items() if shown.get(role or "") != fill}
    tx.untyped_append(
        [{"event": "conversation.read", "role": role, "context_fill": it} for role, it in changed.items()]
    )


def _permit(tx: Transaction, roles: list[str], keys: list[str]) -> None:
    if keys:
        tx.require_founder("reset a conversation by its key")
    for role in roles:
        if tx.actor not in (FOUNDER, role, *tx.team.chain(role)):
            raise OrgosError(f"{role} does not report to {tx.actor}, who therefore cannot reset it.")


def _reset_session(
    company: Company, program: Sequence[str], session: Session, identity: str | None, *, notes: bool
) -> None:
    if notes:
        gateway.say(program, session, f"{context.SAVE_NOTES} Put it in your memory files.")
    gateway.reset(program, session)
    with company.write(identity) as tx:
        tx.untyped_record("conversation.reset", role=tx.team.find(session.agent), key=session.key)


def _save_notes(company: Company, role: str, identity: str | None) -> None:
    """The turn is a run like any other, so that budgets count it and it has a log."""
    with Scheduler(company) as scheduler:
        with company.act(identity) as tx:
            fresh = Conversation(notices.kind_of(tx, tx.team.roles[role]) or "", context.last_reset(tx, role))
            if not context.recall(company, role, fresh).session:
                return
            dispatch.reap(tx, scheduler.alive)
            request = Request(role, "reset")
            if veto := due.veto(tx, request):
                raise OrgosError(f"{role} cannot save its notes now: {veto.reason}. It was not reset.")
            scheduler.launch(dispatch.start(tx, request), request)
        scheduler.changed.wait()
    if scheduler.failures:
        raise scheduler.failures[0]
    if (run := scheduler.ended[0]).outcome != "ok":
        raise OrgosError(f"{role} did not save its notes, so it was not reset. See: orgos runs show {run.id}")
