"""Resetting conversations: those that roles resume, and OpenClaw's own."""

from collections.abc import Sequence

from orgos.adapters.agents import context, conversations, openclaw_gateway
from orgos.adapters.agents.events import ConversationRead, ConversationReset
from orgos.adapters.agents.kinds import DEFAULT_OPENCLAW, openclaw_program, runner_kind
from orgos.adapters.agents.openclaw_gateway import Session
from orgos.core.company import Company
from orgos.core.runner.tick import Scheduler
from orgos.core.schedule import dispatch, due
from orgos.core.schedule.requests import Request
from orgos.core.state.roles import FOUNDER, Team
from orgos.core.state.transaction import Transaction
from orgos.files import text
from orgos.files.errors import OrgosError, unknown


def reset(company: Company, names: Sequence[str], identity: str | None, *, notes: bool = False) -> list[str]:
    """Reset roles and OpenClaw's conversations (`agent:ID:KEY`), or with no names every role.

    Gives what was reset. A role that is running finishes first. With `notes`, each has a turn to save them.
    """
    keys = [name for name in names if name.startswith("agent:")]
    with company.act(identity) as tx:
        team = tx.team
        named_roles = [team.role(name).id for name in names if name not in keys]
        roles = named_roles if names else list(team.roles)
        _require_permission(tx, roles, keys)
        openclaw_roles = [role for role in roles if runner_kind(tx, team.roles[role]) == "openclaw"]
        program = openclaw_program(tx) or DEFAULT_OPENCLAW
    # OpenClaw and the agents may take minutes, so the lock is not held meanwhile.
    sessions = _choose_sessions(program, keys, openclaw_roles, team)
    if notes:
        for role in roles:
            _save_notes(company, role, identity)
    with company.act(identity) as tx:
        tx.record(*(ConversationReset(role=role) for role in roles))
    for session in sessions:
        _reset_session(company, program, session, identity, notes=notes)
    return [*roles, *(session.key for session in sessions)]


def reset_red_conversations(company: Company) -> str:
    """The job `openclaw-context`. One conversation that cannot be reset does not stop the rest."""
    with company.read() as snap:
        program = openclaw_program(snap) or DEFAULT_OPENCLAW
    sessions = openclaw_gateway.list_sessions(program)
    with company.write() as tx:
        _record_fills(tx, sessions)
    red = [session for session in sessions if context.colour(session.fill) == "red"]
    failures = []
    for session in red:
        try:
            _reset_session(company, program, session, identity=None, notes=True)
        except OrgosError as error:
            failures.append(f"{session.key} is red and was not reset: {error}")
    if failures:
        raise OrgosError("; ".join(failures))
    return "".join(f"Reset {session.key} at {session.fill:.0%}.\n" for session in red)


def _require_permission(tx: Transaction, roles: list[str], keys: list[str]) -> None:
    if keys:
        tx.require_founder("reset a conversation by its key")
    for role in roles:
        if tx.actor not in (FOUNDER, role, *tx.team.chain(role)):
            raise OrgosError(f"{role} does not report to {tx.actor}, who therefore cannot reset it.")


def _choose_sessions(program: Sequence[str], keys: list[str], roles: list[str], team: Team) -> list[Session]:
    """OpenClaw's conversations with these keys, and those of these roles that are not empty."""
    if not keys and not roles:
        return []
    sessions = openclaw_gateway.list_sessions(program)
    known_keys = [session.key for session in sessions]
    for key in keys:
        if key not in known_keys:
            raise OrgosError(unknown("conversation", key, known_keys))
    return [
        session
        for session in sessions
        if session.key in keys or (team.find(session.agent) in roles and session.fill != 0)
    ]


def _record_fills(tx: Transaction, sessions: list[Session]) -> None:
    """Journal each role's fullest conversation, where that has changed."""
    fullest_last = sorted((session.fill, session.agent) for session in sessions if session.fill is not None)
    fills: dict[str, float] = {}
    for fill, agent in fullest_last:
        role = tx.team.find(agent)
        if role and role in tx.team.roles:
            fills[role] = round(fill, ndigits=2)
    recorded = {role: gauge.fill for role, gauge in context.gauges(tx).items()}
    tx.record_housekeeping(
        ConversationRead(role=role, context_fill=fill)
        for role, fill in fills.items()
        if recorded.get(role) != fill
    )


def _reset_session(
    company: Company, program: Sequence[str], session: Session, identity: str | None, *, notes: bool
) -> None:
    if notes:
        openclaw_gateway.take_turn(
            program, session, f"{conversations.SAVE_NOTES} Put it in your memory files."
        )
    openclaw_gateway.reset(program, session)
    with company.write(identity) as tx:
        tx.record(ConversationReset(role=tx.team.find(session.agent), key=session.key))


def _save_notes(company: Company, role: str, identity: str | None) -> None:
    """The turn is a run like any other, so that budgets count it and it has a log."""
    with Scheduler(company) as scheduler:
        with company.act(identity) as tx:
            fresh = conversations.begin(tx, role, kind=runner_kind(tx, tx.team.roles[role]) or "")
            if not conversations.recall(company, role, fresh).session:
                return  # it has no conversation to lose
            dispatch.reap(tx, scheduler.alive)
            request = Request(role=role, why="reset")
            if veto := due.veto(tx, request):
                raise OrgosError(
                    f"{role} cannot save its notes now: {text.sentence(veto.reason)} It was not reset."
                )
            scheduler.launch(dispatch.start(tx, request), request)
        scheduler.changed.wait()
    scheduler.raise_failure()
    run = scheduler.ended[0]
    if run.outcome != "ok":
        raise OrgosError(f"{role} did not save its notes, so it was not reset. See: orgos runs show {run.id}")
