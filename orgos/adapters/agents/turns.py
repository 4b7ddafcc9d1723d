"""One turn of a conversation: start the agent's CLI, and read how it went and what it cost."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

from orgos.adapters.agents import (
    checkpoints,
    claude,
    codex,
    command,
    conversations,
    costs,
    harness,
    openclaw,
    quota,
)
from orgos.adapters.agents.acp import cli as acp
from orgos.adapters.agents.conversations import Conversation
from orgos.adapters.agents.harness import AgentCli, Invocation, Reading, Setup
from orgos.adapters.agents.plan import Plan, read_plan
from orgos.core.runner import logs, process
from orgos.core.runner.assignment import Assignment
from orgos.core.runner.command import USAGE_FILE
from orgos.core.schedule import runs
from orgos.core.schedule.dispatch import Result
from orgos.core.schedule.requests import Spent
from orgos.core.schedule.runs import Run
from orgos.core.state.snapshot import Snapshot
from orgos.files import write
from orgos.files.errors import OrgosError

_CLIS: Mapping[str, AgentCli] = {
    "claude": claude,
    "codex": codex,
    "openclaw": openclaw,
    "acp": acp,
    "command": command,
}
# Those of the run that handed this one down, which would pass for this one's.
_OUTER_VARIABLES = ("CLAUDECODE", *command.VARIABLES)


class Turn(NamedTuple):
    result: Result
    reading: Reading  # its tokens and cost are this turn's alone
    conversation: Conversation  # as the turn leaves it


def take_turn(assignment: Assignment, plan: Plan, setup: Setup, before: Conversation, prompt: str) -> Turn:
    kind = assignment.runner.kind
    cli = _CLIS[kind]
    setup = setup._replace(session=before.session)
    checkpoints.save_turn_start(setup.folder, assignment.runner_name, setup.model, before)
    ended = _spawn(assignment, setup, cli.invocation(setup), prompt)
    # A command's output is its answer, of which the end will do. A CLI's is a stream that is needed whole.
    reading = cli.read(ended.stdout if kind == "command" else ended.whole, setup)
    result = _judge(ended, reading, setup)
    if result.outcome == "failed" and not reading.quota_until:
        error = result.reason if reading.error else _printed_refusal(ended)
        reading = _with_refusal(reading, assignment, error)
    return Turn(
        result=result,
        reading=costs.priced(costs.of_this_turn(reading, before), plan, setup),
        conversation=costs.conversation_after(before, reading),
    )


def spent_so_far(snap: Snapshot, run: Run) -> Spent | None:
    """What a turn had spent whose end nobody read, by its log and the files that it left."""
    folder = runs.folder(snap.clone.own, run.id)
    turn = checkpoints.load_turn_start(folder)
    handover = checkpoints.load_handover(folder)
    if turn is None or turn.before.kind not in _CLIS:
        return handover.spent if handover.log_length else None
    setup = harness.setup_for_reading(folder, turn.model)
    log = logs.read_log(folder) or ""
    reading = _CLIS[turn.before.kind].read(log[handover.log_length :], setup)
    own = costs.of_this_turn(reading, turn.before)
    with suppress(OrgosError):  # without the prices, the tokens still count
        plan = read_plan(snap, run.role, runner_name=turn.runner, kind=turn.before.kind)
        own = costs.priced(own, plan, setup)
    kept = conversations.recall(snap.clone, run.role, fresh=turn.before._replace(session=None))
    if kept.session and kept.session == turn.before.session:
        # Its totals move on, or else its next turn would be charged for this one too.
        conversations.keep(snap.clone, run.role, costs.conversation_after(turn.before, reading))
    spent = Spent(tokens=sum(own.tokens) if own.tokens else None, cost_usd=own.cost_usd)
    return costs.add_spent(handover.spent, spent)


def _spawn(assignment: Assignment, setup: Setup, invocation: Invocation, prompt: str) -> process.Ended:
    for path, content in invocation.files.items():
        write.replace(path, content)
    for report in (USAGE_FILE, openclaw.CONTEXT_FILE):  # an earlier turn's
        (setup.folder / report).unlink(missing_ok=True)
    inherited = {name: value for name, value in assignment.env.items() if name not in _OUTER_VARIABLES}
    program = process.Program(
        argv=invocation.argv,
        cwd=setup.workdir,
        env=inherited | invocation.env,
        timeout=setup.timeout,
        stdin=prompt,
        has_finished=invocation.has_finished,
    )
    return assignment.launch.spawn(program)


def _judge(ended: process.Ended, reading: Reading, setup: Setup) -> Result:
    error = reading.error
    # A CLI that never got as far as a result has said why on standard error, which is the better reason.
    if ended.code and error and error.endswith(harness.NO_RESULT):
        error = None
    return process.result_of(ended, setup.timeout, error)._replace(output=reading.output)


def _printed_refusal(ended: process.Ended) -> str:
    return quota.find_refusal(ended.stderr) or quota.find_refusal(ended.stdout)


def _with_refusal(reading: Reading, assignment: Assignment, error: str) -> Reading:
    """Add until when the provider refuses, if that is what `error` says."""
    # A CLI prints times in the machine's zone, and not in the company's.
    local = datetime.now(UTC).astimezone().tzinfo
    assert local
    now = assignment.launch.company.clock(local)
    if returns_at := quota.returns_at(error, now, local):
        return reading._replace(quota_until=returns_at)
    # With nobody to stand in, a lapsed login fails each run, and the next after a login goes through at once.
    if assignment.runner.fallback and quota.is_logged_out(error):
        return reading._replace(quota_until=now + quota.WAIT_IF_LOGGED_OUT, logged_out=True)
    return reading
