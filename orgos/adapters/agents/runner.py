"""One run of a role, the same for every kind of runner."""

import re
from functools import partial
from pathlib import Path

from orgos.adapters.agents import context, conversations, fallback, harness, skills, worktree
from orgos.adapters.agents.conversations import Conversation
from orgos.adapters.agents.events import ConversationState, GateState, RunnerReport
from orgos.adapters.agents.harness import Setup, Tokens
from orgos.adapters.agents.plan import Plan, make_setup, read_plan
from orgos.adapters.agents.turns import Turn, take_turn
from orgos.core.runner import expects
from orgos.core.runner.assignment import Assignment
from orgos.core.runner.command import COST_DIGITS
from orgos.core.schedule.dispatch import Result
from orgos.core.state.snapshot import Snapshot
from orgos.features.gate.targets import GATE_MARK
from orgos.features.knowledge.folders import MEMORY
from orgos.files import times

NOTES_SECONDS = 5 * times.MINUTE
_LEAST_FOR_NOTES = 0.01  # dollars, where the run's work has used up its cap
_CONVERSATION_LOST = re.compile(
    r"no conversation found|no rollout found|prompt is too long|context window", re.IGNORECASE
)


def run(assignment: Assignment) -> Result:
    with assignment.launch.company.read() as snap:
        plan = _plan_for(snap, assignment)
    tree = worktree.add(assignment, isolated=plan.role.isolation == "worktree")
    if tree:
        return _run_in_worktree(tree, assignment, plan)
    return _run_in(assignment.workdir, assignment, plan)


def _plan_for(snap: Snapshot, assignment: Assignment) -> Plan:
    return read_plan(
        snap, assignment.role.id, runner_name=assignment.runner_name, kind=assignment.runner.kind
    )


def _run_in_worktree(tree: worktree.Worktree, assignment: Assignment, plan: Plan) -> Result:
    briefed = assignment._replace(boot=assignment.boot + tree.briefing)
    try:
        result = _run_in(tree.workdir, briefed, plan, also_writable=tree.also_writable)
    finally:
        left = worktree.release(assignment.launch, tree)
    return result._replace(data={**result.data, **left.dump()})


def _run_in(
    workdir: Path, assignment: Assignment, plan: Plan, also_writable: tuple[Path, ...] = ()
) -> Result:
    def attempt(attempted: Assignment) -> Result:
        """On the role's own runner, or on one that stands in for it."""
        its_plan = plan
        if attempted.runner_name != assignment.runner_name:
            with attempted.launch.company.read() as snap:
                its_plan = _plan_for(snap, attempted)._replace(stands_in=True)
        setup = make_setup(attempted, its_plan, workdir)
        setup = setup._replace(writable=(*setup.writable, *also_writable))
        return _AgentRun(attempted, its_plan, setup).carry_out()

    work = partial(fallback.carry_out, assignment, attempt)
    return expects.enforce(assignment.launch, workdir, assignment.env, work)


class _AgentRun:
    """A run has one turn for its work, and a second to save notes if that leaves its context red."""

    def __init__(self, assignment: Assignment, plan: Plan, setup: Setup) -> None:
        self._assignment = assignment
        self._plan = plan
        self._setup = setup
        self._company = assignment.launch.company
        self._role = assignment.role.id
        self._warnings: list[str] = []

    def carry_out(self) -> Result:
        conversation = self._plan.fresh_conversation
        if self._plan.resumes:
            conversation = conversations.recall(self._company, self._role, conversation)
        if self._assignment.launch.run.why == "reset":  # such a run has no work but its notes
            notes = self._save_notes(conversation, self._setup)
            state = self._keep_or_forget(notes.conversation, reset=notes.result.outcome == "ok")
            return self._result([notes], state)
        work = self._work(conversation)
        if not self._plan.resumes:
            if not self._plan.stands_in:
                conversations.forget(self._company, self._role)
            return self._result([work], conversation=None)
        is_red = context.colour(work.reading.context_fill) == "red"
        if work.conversation.session and is_red and _can_go_on(work):
            return self._reset_after(work)
        return self._result([work], self._keep_or_forget(work.conversation, reset=False))

    def _work(self, conversation: Conversation) -> Turn:
        quoted = skills.quote(self._plan.role.skills, self._company.root, self._setup.workdir)
        self._warnings += quoted.warnings
        prompt = self._assignment.boot + quoted.text
        turn = take_turn(self._assignment, self._plan, self._setup, conversation, prompt)
        if conversation.session and _is_lost(turn):
            self._warnings.append(
                f"its conversation could not go on, so it began a new one: {turn.result.reason}"
            )
            return take_turn(self._assignment, self._plan, self._setup, self._plan.fresh_conversation, prompt)
        return turn

    def _reset_after(self, work: Turn) -> Result:
        """Where the notes were interrupted or met a spent quota, the conversation is kept for another try."""
        notes = self._save_notes(work.conversation, _setup_for_notes(self._setup, work))
        reset = _can_go_on(notes)
        if reset and notes.result.outcome != "ok":
            self._warnings.append(f"it was reset at red without saving its notes: {notes.result.reason}")
        return self._result([work, notes], self._keep_or_forget(notes.conversation, reset=reset))

    def _save_notes(self, conversation: Conversation, setup: Setup) -> Turn:
        file = self._company.root / MEMORY / self._role / "MEMORY.md"
        prompt = f"{conversations.SAVE_NOTES} Add it to {file}, which your next boot shows you."
        return take_turn(self._assignment, self._plan, setup, conversation, prompt)

    def _keep_or_forget(self, conversation: Conversation, *, reset: bool) -> ConversationState | None:
        if conversation.session and not reset:
            conversations.keep(self._company, self._role, conversation)
            return "kept"
        conversations.forget(self._company, self._role)
        return "reset" if reset else None

    def _result(self, turns: list[Turn], conversation: ConversationState | None) -> Result:
        """The first turn is the run's work; a second adds only what it spent, and its warnings."""
        result = turns[0].result
        first = turns[0].reading
        readings = [turn.reading for turn in turns]
        tokens = harness.add_tokens([reading.tokens for reading in readings if reading.tokens])
        costs = [reading.cost_usd for reading in readings if reading.cost_usd is not None]
        warnings = [*self._warnings, *(warning for reading in readings for warning in reading.warnings)]
        ungated = [tool for reading in readings for tool in reading.ungated]
        report = RunnerReport(
            runner=self._assignment.runner_name,
            model=first.model or None,
            usage=tokens._asdict() if tokens and first.itemised else None,
            conversation=conversation,
            gate=self._gate_state(result, tokens),
            ungated=tuple(dict.fromkeys(ungated)) or None,
            quota_until=readings[-1].quota_until or None,
            logged_out=readings[-1].logged_out or None,
            warnings=tuple(dict.fromkeys(warnings)) or None,
        )
        return result._replace(
            reason=self._reason(result, sum(costs)),
            tokens=sum(tokens) if tokens else None,
            cost_usd=round(sum(costs), COST_DIGITS) if costs else None,
            context_fill=first.context_fill,
            data=report.dump(),
        )

    def _gate_state(self, result: Result, tokens: Tokens | None) -> GateState | None:
        # A CLI that failed before it called a model had no occasion to load the gate.
        has_started = tokens is not None or result.outcome == "ok"
        if self._assignment.runner.kind == "command" or not has_started:
            return None
        if self._assignment.runner.kind == "acp":
            return "loaded"  # it is in our own client. What went round it is in `ungated`.
        return "loaded" if (self._setup.folder / GATE_MARK).exists() else "missing"

    def _reason(self, result: Result, cost: float) -> str:
        cap = self._setup.max_usd
        if result.outcome == "ok" and cap is not None and round(cost, COST_DIGITS) > cap:
            return f"it cost ${cost:,.2f}, over its cap of ${cap:,.2f}"
        return result.reason


def _setup_for_notes(setup: Setup, work: Turn) -> Setup:
    """A short time, and what the work has left of the run's cap."""
    max_usd = setup.max_usd
    if max_usd is not None:
        max_usd = max(max_usd - (work.reading.cost_usd or 0), _LEAST_FOR_NOTES)
    return setup._replace(timeout=min(setup.timeout, NOTES_SECONDS), max_usd=max_usd)


def _is_lost(turn: Turn) -> bool:
    """Whether the conversation is gone or too long, and the turn did nothing that a second would repeat."""
    spent = sum(turn.reading.tokens or ())
    return (
        turn.result.outcome == "failed" and not spent and bool(_CONVERSATION_LOST.search(turn.result.reason))
    )


def _can_go_on(turn: Turn) -> bool:
    return turn.result.outcome != "interrupted" and not turn.reading.quota_until
