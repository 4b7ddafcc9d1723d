"""One run of a role, the same for every kind of runner."""

import re
from datetime import UTC, datetime
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple, cast

from orgos.adapters.agents import command, context, harness, notices, plan, quota, skills, worktree
from orgos.adapters.agents.context import Conversation
from orgos.adapters.agents.harness import Reading, Setup, Tokens
from orgos.adapters.agents.plan import Plan
from orgos.core.runner import expects, process
from orgos.core.runner.assignment import Assignment
from orgos.core.runner.command import COST_DIGITS, USAGE_FILE
from orgos.core.schedule.dispatch import Result
from orgos.features.knowledge.folders import MEMORY
from orgos.files import times, write

NOTES_SECONDS = 5 * times.MINUTE
_LOST = re.compile(r"no conversation found|no rollout found|prompt is too long|context window", re.IGNORECASE)
# Those of the run that handed this one down, which would pass for this one's.
_OUTER = ("CLAUDECODE", *command.VARIABLES)


class Turn(NamedTuple):
    result: Result
    reading: Reading  # its tokens and cost are this turn's alone
    conversation: Conversation  # as the turn leaves it


def run(start: Assignment) -> Result:
    with start.launch.company.read() as snap:
        keys = plan.read(snap, start)
    if keys.role.isolation != "worktree":
        return _run_in(start.workdir, start, keys)
    tree = worktree.add(start.workdir, start.launch.run.id)
    # While this file is there the worktree is too, so one that a killed scheduler leaves is reported.
    write.replace(start.launch.folder / notices.WORKTREE, str(tree.path))
    try:
        result = _run_in(tree.workdir, start, keys)
    finally:
        if "worktree" not in (left := worktree.release(tree)):
            (start.launch.folder / notices.WORKTREE).unlink()
    return result._replace(data=dict(result.data) | left)


def _run_in(workdir: Path, start: Assignment, keys: Plan) -> Result:
    setup = plan.setup(start, keys, workdir)
    return expects.enforce(start.launch, workdir, start.env, lambda: _converse(start, keys, setup))


def _converse(start: Assignment, keys: Plan, setup: Setup) -> Result:
    company, role = start.launch.company, start.role.id
    fresh = Conversation(start.runner.kind, keys.last_reset)
    before = context.recall(company, role, fresh) if keys.resumes else fresh
    if start.launch.run.why == "reset":
        turn = _turn(start, keys, setup, before, _notes(start))
        return _result(start, [turn], [], turn.conversation, reset=turn.result.outcome == "ok")
    taught, warnings = skills.attach(keys.role.skills, company.root, setup.workdir)
    turn = _turn(start, keys, setup, before, start.boot + taught)
    if before.session and _is_lost(turn):
        warnings.append(f"its conversation could not go on, so it began a new one: {turn.result.reason}")
        turn = _turn(start, keys, setup, fresh, start.boot + taught)
    if not (keys.resumes and turn.conversation.session):
        return _result(start, [turn], warnings, fresh)
    if context.colour(turn.reading.context_fill) != "red" or not _can_go_on(turn):
        return _result(start, [turn], warnings, turn.conversation)
    short = setup._replace(timeout=min(setup.timeout, NOTES_SECONDS), max_usd=_left(setup, turn))
    notes = _turn(start, keys, short, turn.conversation, _notes(start))
    if _can_go_on(notes) and notes.result.outcome != "ok":
        warnings.append(f"it was reset at red without saving its notes: {notes.result.reason}")
    return _result(start, [turn, notes], warnings, notes.conversation, reset=_can_go_on(notes))


def _turn(start: Assignment, keys: Plan, setup: Setup, before: Conversation, prompt: str) -> Turn:
    cli = import_module(f"{__package__}.{start.runner.kind}")
    setup = setup._replace(session=before.session)
    invocation = cli.invocation(setup)
    for path, content in invocation.files.items():
        write.replace(path, content)
    for report in (USAGE_FILE, "context.json"):  # an earlier turn's
        (setup.folder / report).unlink(missing_ok=True)
    env = {name: value for name, value in start.env.items() if name not in _OUTER} | invocation.env
    program = process.Program(
        argv=invocation.argv, cwd=setup.workdir, env=env, timeout=setup.timeout, stdin=prompt
    )
    ended = start.launch.spawn(program)
    reading: Reading = cli.read(ended.stdout if start.runner.kind == "command" else ended.whole, setup)
    # A CLI that never got as far as a result has said why on standard error, which the reason has already.
    error = reading.error
    if ended.code and error and error.endswith(harness.NO_RESULT):
        error = None
    result = process.result_of(ended, setup.timeout, error)._replace(output=reading.output)
    if result.outcome == "failed" and not reading.quota_until:
        printed = quota.refusal(ended.stderr) or quota.refusal(ended.stdout)
        said = result.reason if reading.error else printed
        reading = reading._replace(quota_until=_quota(start, said))
    own, after = _own_share(reading, before)
    return Turn(result, _priced(own, keys, setup), after)


def _quota(start: Assignment, error: str) -> float | None:
    local = datetime.now(UTC).astimezone().tzinfo
    assert local
    return quota.until(error, start.launch.company.clock(local), local)


def _own_share(reading: Reading, before: Conversation) -> tuple[Reading, Conversation]:
    """Take earlier runs out of a running total. One that has fallen has started again from zero."""
    tokens, cost = reading.tokens, reading.cost_usd
    if reading.cumulative and tokens and sum(tokens) >= sum(before.tokens):
        tokens = Tokens(*(max(now - then, 0) for now, then in zip(tokens, before.tokens, strict=True)))
        cost = None if cost is None else max(cost - before.cost_usd, 0)
    after = before._replace(session=reading.session or before.session)
    if reading.cumulative and reading.tokens:
        after = after._replace(tokens=tuple(reading.tokens), cost_usd=reading.cost_usd or 0)
    return reading._replace(tokens=tokens, cost_usd=cost), after


def _priced(reading: Reading, keys: Plan, setup: Setup) -> Reading:
    price = keys.price(reading.model, setup.model)
    if reading.cost_usd is None and reading.tokens and reading.itemised and price:
        return reading._replace(cost_usd=price.of(reading.tokens))
    return reading


def _is_lost(turn: Turn) -> bool:
    """Whether the conversation is gone or too long, and the turn did nothing that a second would repeat."""
    spent = sum(turn.reading.tokens or ())
    return turn.result.outcome == "failed" and not spent and bool(_LOST.search(turn.result.reason))


def _can_go_on(turn: Turn) -> bool:
    return turn.result.outcome != "interrupted" and not turn.reading.quota_until


def _left(setup: Setup, turn: Turn) -> float | None:
    return None if setup.max_usd is None else max(setup.max_usd - (turn.reading.cost_usd or 0), 0.01)


def _notes(start: Assignment) -> str:
    file = start.launch.company.root / MEMORY / start.role.id / "MEMORY.md"
    return f"{context.SAVE_NOTES} Add it to {file}, which your next boot shows you."


def _result(
    start: Assignment, turns: list[Turn], warnings: list[str], after: Conversation, *, reset: bool = False
) -> Result:
    """Keep or drop the conversation. The first turn is the run's work; a second adds only what it spent."""
    context.keep(start.launch.company, start.role.id, None if reset or not after.session else after)
    readings, (result, first, _) = [turn.reading for turn in turns], turns[0]
    tokens = harness.total([reading.tokens for reading in readings if reading.tokens])
    costs = [reading.cost_usd for reading in readings if reading.cost_usd is not None]
    until = readings[-1].quota_until
    gated = (start.launch.folder / plan.MARK).exists()
    ran = start.runner.kind != "command" and (tokens is not None or result.outcome == "ok")
    data: dict[str, Any] = {
        "runner": start.runner_name,
        "model": first.model,
        "usage": tokens._asdict() if tokens and first.itemised else None,
        "conversation": "reset" if reset else after.session and "kept",
        "gate": ("loaded" if gated else "missing") if ran else None,
        "quota_until": times.iso(until) if until else None,
        "warnings": list(dict.fromkeys([*warnings, *(it for r in readings for it in r.warnings)])),
    }
    cap = cast(Any, start.launch.run.data).get("max_usd")
    if result.outcome == "ok" and cap is not None and round(sum(costs), COST_DIGITS) > cap:
        result = result._replace(reason=f"it cost ${sum(costs):,.2f}, over its cap of ${cap:,.2f}")
    return result._replace(
        tokens=sum(tokens) if tokens else None,
        cost_usd=round(sum(costs), COST_DIGITS) if costs else None,
        context_fill=first.context_fill,
        data={name: value for name, value in data.items() if value},
    )
