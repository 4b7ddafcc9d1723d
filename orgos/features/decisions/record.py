"""Decisions, folded from the journal. Their files are copies to read, so no edit of one settles anything."""

from collections.abc import Mapping
from typing import Literal, NamedTuple, TypedDict

from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot
from orgos.features.decisions.events import (
    DecisionApproved,
    DecisionAsked,
    DecisionJoined,
    DecisionOverdue,
    DecisionQueried,
    DecisionRejected,
    DecisionVerdict,
    DecisionWithdrawn,
)
from orgos.files.errors import OrgosError, nearest
from orgos.files.ledger import Topic

FOLDER = "company/decisions"
ONE_WAY = "one-way"
TWO_WAY = "two-way"
PLAIN_KIND = "question"  # no feature acts on its verdict: its askers do
_MAX_LISTED = 9  # ids in an error

State = Literal["waiting", "approved", "rejected", "withdrawn", "recorded"]  # a two-way door is "recorded"


class Question(NamedTuple):
    title: str
    why: str
    door: str = ONE_WAY  # in any spelling; once asked, it is ONE_WAY or TWO_WAY
    options: tuple[str, ...] = ()
    recommend: str = ""  # an option's number or text, or advice in words
    blocks: tuple[str, ...] = ()  # what waits for the verdict
    topic: str = ""
    body: str = ""  # Markdown
    key: str = ""  # one decision waits for each key; by default it comes from the title
    kind: str = PLAIN_KIND  # by which a feature's `apply_verdict` knows its own
    data: Mapping[str, object] = {}  # the asking feature's own
    on_approval: str = ""  # added to the asker's signal
    standing: bool = False  # whether it may be approved with `always`

    @property
    def recommended(self) -> int | None:
        """The recommended option's number. Once asked, `recommend` is its text, even where that is a number."""
        if self.recommend in self.options:
            return self.options.index(self.recommend) + 1
        return None

    def option_number(self, name: str) -> int | None:
        """The number of the option that `name` means, as in `2`, `option 2` or the option's text."""
        numbers = [str(index + 1) for index in range(len(self.options))]
        texts = [option.casefold() for option in self.options]
        for wanted in (name.casefold(), name.casefold().removeprefix("option ")):
            for names in (numbers, texts):
                if wanted in names:
                    return names.index(wanted) + 1
        return None


class Query(NamedTuple):
    """A question that the founder put to those who asked for a decision."""

    signal: str
    text: str


class Decision(NamedTuple):
    id: str
    question: Question
    askers: tuple[str, ...]  # none where no role asked
    asked: float
    state: State
    remarks: tuple[str, ...] = ()  # why its door was changed, and what later askers said
    settled: float | None = None  # when it was approved, rejected or withdrawn
    option: int | None = None
    note: str = ""
    always: bool = False
    by_rule: bool = False  # approved as it was asked, by a standing rule
    needed_by: float | None = None
    told_overdue: bool = False  # whether its askers know that `needed_by` has passed
    queries: tuple[Query, ...] = ()

    @property
    def asker(self) -> str:
        return self.askers[0] if self.askers else ""

    @property
    def path(self) -> str:
        return f"{FOLDER}/{self.id}.md"

    @property
    def choice(self) -> str:
        """The text of the option that was chosen, or ""."""
        return self.question.options[self.option - 1] if self.option else ""

    def takes_date(self, needed_by: float | None, now: float) -> bool:
        """Whether a repeat of the question changes its date: the earliest stands, until it has passed."""
        if needed_by is None:
            return False
        return self.needed_by is None or needed_by < self.needed_by or self.needed_by <= now

    @property
    def verdict_label(self) -> str:
        """Such as `Rejected` or `Approved always`."""
        label = self.state.capitalize()
        return f"{label} always" if self.always else label


class DecisionJson(TypedDict):
    id: str
    title: str
    door: str
    state: State
    kind: str
    why: str
    options: tuple[str, ...]
    recommendation: str | None
    blocks: tuple[str, ...]
    asked_by: tuple[str, ...]
    asked: str | None
    remarks: tuple[str, ...]
    body: str
    settled: str | None
    option: int | None
    note: str | None
    always: bool
    by_rule: bool
    needed_by: str | None
    path: str


def waiting(snap: Snapshot) -> list[Decision]:
    """Oldest first."""
    return sorted(snap.ledger.live(DECISIONS).values(), key=lambda decision: (decision.asked, decision.id))


def history(snap: Snapshot, since: float = 0) -> list[Decision]:
    """All that were asked since then, oldest first. Unlike `waiting`, it slows as they grow in number."""
    return list(snap.ledger.history(DECISIONS, since).values())


def get(snap: Snapshot, decision_id: str) -> Decision | None:
    return snap.ledger.get(DECISIONS, decision_id)


def with_key(snap: Snapshot, key: str) -> list[Decision]:
    """Each decision that had this `Question.key`, oldest first."""
    ids = snap.ledger.get(_IDS_BY_KEY, key) or ()
    return [decision for decision_id in ids if (decision := get(snap, decision_id))]


def find(snap: Snapshot, name: str) -> Decision:
    """By id, path or unique prefix; what waits comes before what is settled."""
    prefix = name.removeprefix(f"{FOLDER}/").removesuffix(".md")
    waiting_ids = snap.ledger.live(DECISIONS)
    ids = []
    if prefix:
        ids = [each for each in waiting_ids if each.startswith(prefix)] or snap.ledger.keys(DECISIONS, prefix)
    decision_id = ids[0] if len(ids) == 1 else prefix
    if decision := get(snap, decision_id):
        return decision
    if len(ids) > 1:
        listed = ", ".join(ids[:_MAX_LISTED])
        raise OrgosError(f"'{name}' starts several ids: {listed}. Type more of it.")
    near = nearest(prefix, waiting_ids)
    hint = f" Did you mean {near}?" if near else ""
    raise OrgosError(f"no decision '{name[:80]}'.{hint} See: orgos decision list --all")


def roles_to_tell(snap: Snapshot, decision: Decision) -> tuple[str, ...]:
    """Its askers, or their heirs, without any whose file was deleted."""
    return tuple(dict.fromkeys(role for asker in decision.askers if (role := snap.team.find_or_heir(asker))))


def as_json(snap: Snapshot, decision: Decision) -> DecisionJson:
    question = decision.question
    return DecisionJson(
        id=decision.id,
        title=question.title,
        door=question.door,
        state=decision.state,
        kind=question.kind,
        why=question.why,
        options=question.options,
        recommendation=question.recommend or None,
        blocks=question.blocks,
        asked_by=decision.askers,
        asked=snap.iso(decision.asked),
        remarks=decision.remarks,
        body=question.body,
        settled=snap.iso(decision.settled),
        option=decision.option,
        note=decision.note or None,
        always=decision.always,
        by_rule=decision.by_rule,
        needed_by=snap.iso(decision.needed_by),
        path=decision.path,
    )


_LifeEvent = (
    DecisionAsked
    | DecisionJoined
    | DecisionApproved
    | DecisionRejected
    | DecisionQueried
    | DecisionOverdue
    | DecisionWithdrawn
)


def _fold(decision: Decision | None, event: _LifeEvent, decision_id: str) -> Decision | None:
    if decision is None and isinstance(event, DecisionAsked):
        decision = _new_decision(event)
    if decision is None:
        return None
    if isinstance(event, DecisionVerdict):
        return _with_verdict(decision, event)
    if isinstance(event, DecisionQueried):
        query = Query(signal=event.sends[0].id, text=event.text)
        return decision._replace(queries=tuple(dict.fromkeys([*decision.queries, query])))
    if isinstance(event, DecisionOverdue):
        return decision._replace(told_overdue=True) if event.needed_by == decision.needed_by else decision
    if isinstance(event, DecisionWithdrawn):
        return _without_asker(decision, event)
    return _with_asker(decision, event)


def _without_asker(decision: Decision, event: DecisionWithdrawn) -> Decision:
    # A verdict from another clone has been acted on, so it stands whichever of the two came first.
    if decision.state != "waiting" or event.asker not in decision.askers:
        return decision
    if others := tuple(asker for asker in decision.askers if asker != event.asker):
        note = event.note or ""
        remark = f"{event.actor} no longer asks this. {note}".strip()
        return decision._replace(askers=others, remarks=(*decision.remarks, remark))
    return decision._replace(state="withdrawn", settled=event.at, note=event.note or "")


def _with_asker(decision: Decision, event: DecisionAsked | DecisionJoined) -> Decision:
    """The same question, asked on two clones, has one id. The second asker then joins the first."""
    if decision.state == "withdrawn" and event.asker and event.asker not in decision.askers:
        # It joined on a clone that had not heard of the withdrawal, and still waits for a verdict.
        decision = decision._replace(state="waiting", askers=(), settled=None, note="")
    if decision.takes_date(event.needed_by, event.at):
        decision = decision._replace(needed_by=event.needed_by, told_overdue=False)
    asker = [event.asker] if event.asker else []
    return decision._replace(
        askers=tuple(dict.fromkeys([*decision.askers, *asker])),
        remarks=tuple(dict.fromkeys([*decision.remarks, *(event.remarks or ())])),
    )


def _new_decision(event: DecisionAsked) -> Decision:
    if "/" in event.decision:
        raise ValueError(event.decision)  # the id names a file, which must stay in its folder
    question = Question(
        title=event.title,
        why=event.why,
        door=event.door,
        options=event.options,
        recommend=event.recommend,
        blocks=event.blocks,
        topic=event.topic,
        body=event.body,
        key=event.key,
        kind=event.kind,
        data=event.data,
        on_approval=event.on_approval,
        standing=event.standing,
    )
    state: State = "waiting" if question.door == ONE_WAY else "recorded"
    decision = Decision(id=event.decision, question=question, askers=(), asked=event.at, state=state)
    if event.by_rule:
        return decision._replace(state="approved", settled=event.at, by_rule=True)
    return decision


def _with_verdict(decision: Decision, event: DecisionVerdict) -> Decision:
    state: State = "approved" if isinstance(event, DecisionApproved) else "rejected"
    if event.actor != FOUNDER:
        return decision  # a verdict in anyone else's name settles nothing
    # Where two clones disagree, the rejection stands: it is the one that can be undone.
    if decision.state in (state, "rejected"):
        return decision
    if event.option is not None and not 1 <= event.option <= len(decision.question.options):
        raise ValueError(event.option)  # the ledger reports the line as malformed
    return decision._replace(
        state=state, settled=event.at, option=event.option, note=event.note or "", always=bool(event.always)
    )


def _add_id(ids: tuple[str, ...] | None, event: DecisionAsked, key: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys([*(ids or ()), event.decision]))


DECISIONS: Topic[Decision, _LifeEvent] = Topic(
    name="decisions",
    events=(
        DecisionAsked,
        DecisionJoined,
        DecisionApproved,
        DecisionRejected,
        DecisionQueried,
        DecisionOverdue,
        DecisionWithdrawn,
    ),
    keys=lambda event: [event.decision],
    fold=_fold,
    live=lambda decision: decision.state == "waiting",
)
_IDS_BY_KEY: Topic[tuple[str, ...], DecisionAsked] = Topic(
    name="decision keys",
    events=(DecisionAsked,),
    keys=lambda event: [event.key],
    fold=_add_id,
    live=lambda ids: False,  # it is looked up one key at a time, so none is kept ready
)
