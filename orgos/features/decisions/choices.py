"""The answers that a decision offers, and what each will do."""

import re
from collections.abc import Iterator

from orgos.core.reports.items import Choice
from orgos.core.state.snapshot import Snapshot
from orgos.features.decisions import record
from orgos.features.decisions.extension import DecisionFeature
from orgos.features.decisions.record import Decision, Question
from orgos.files import text
from orgos.files.errors import OrgosError

# A question mark that is no part of an address, or else the way in which only a question opens or ends.
_QUESTION = (
    r"(?i)\?(?![\w=&])|[？؟]|吗$"
    r"|^(what|why|how|which|who|whether|should|shall|is|are|does)[\s'’]"
    r"|^(do|did|can|could|may|will|would|have|has) (we|i|you|they)\b"
    r"|^(can|could|will|would|did|has) (it|this|that)\b"
    r"|^(when|where) (is|are|do|does|can|will|would|should)\b"
)


def is_question(words: str) -> bool:
    return bool(re.search(_QUESTION, words))


def is_yes_unclear(question: Question) -> bool:
    """Whether a bare yes might take another option than the founder means. A question's yes is its first."""
    if len(question.options) <= 1:
        return False
    return not question.recommend or (is_question(question.title) and question.recommended != 1)


def offered(snap: Snapshot, decision: Decision) -> tuple[tuple[Choice, ...], str]:
    """The choices, and why no approval is among them, or ""."""
    roles = ", ".join(record.roles_to_tell(snap, decision))
    obstacle = ""
    choices: list[Choice] = []
    try:
        choices += _approvals(snap, decision, roles)
    except OrgosError as error:
        obstacle = str(error)
    rejects = "Rejects every option" if decision.question.options else "Rejects it"
    choices.append(Choice(verb="no", label="Reject", effect=_effect(rejects, roles, "not to go ahead")))
    if roles:
        effect = f"Sends your question to {roles}, and decides nothing."
        choices.append(Choice(verb="ask", label="Ask", effect=effect))
    return tuple(choices), obstacle


def outcome(snap: Snapshot, decision: Decision) -> str:
    """What holds once it is approved, or "" where only its askers act. Raises OrgosError if it cannot be."""
    if decision.question.standing:
        who = decision.asker or "the agent"
        if decision.always:
            return f"{who} may run exactly this whenever it likes, with any content in its files, until you revoke that"
        return f"{who} may run exactly this once"
    features = snap.features.applicable(DecisionFeature)
    return "".join(feature.approval_outcome(snap, decision.question) for feature in features)


def _approvals(snap: Snapshot, decision: Decision, roles: str) -> Iterator[Choice]:
    """The recommended one comes first."""
    question = decision.question
    numbers = sorted(range(1, len(question.options) + 1), key=lambda number: number != question.recommended)
    options = [_option_choice(question, number, roles) for number in numbers]
    if is_yes_unclear(question):
        yield from options
    elif question.recommended:
        yield options[0]._replace(verb="yes")
        yield from options[1:]
    else:
        yield Choice(verb="yes", label="Approve", effect=_approval_effect(snap, decision, roles))
        yield from options
    if question.standing:
        effect = _approval_effect(snap, decision._replace(always=True), roles)
        yield Choice(verb="always", label="Always allow", effect=effect)


def _option_choice(question: Question, number: int, roles: str) -> Choice:
    option = question.options[number - 1]
    approves = f"Approves option {number} ({text.one_line(option, limit=200)})"
    return Choice(
        verb="option",
        label=f"Approve option {number}: {option}",
        effect=_effect(approves, roles, "to go ahead with that"),
        option=number,
    )


def _approval_effect(snap: Snapshot, decision: Decision, roles: str) -> str:
    if result := outcome(snap, decision):
        return _effect(f"Approves it, so that {result}", roles, "so")
    approves = "Approves it with no option chosen" if decision.question.options else "Approves it"
    return _effect(approves, roles, "to go ahead")


def _effect(action: str, roles: str, message: str) -> str:
    return f"{action}, and tells {roles} {message}." if roles else f"{action}. No role is told."
