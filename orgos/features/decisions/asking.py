"""Asking for a decision."""

import re
from itertools import count
from typing import Any

from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.features.decisions import doors, record, showing, standing
from orgos.features.decisions.record import ONE_WAY, TWO_WAY, Decision, Question
from orgos.files import text, times
from orgos.files.errors import OrgosError

LIMIT = text.MIB // 4
MAX_OPTIONS = 9  # one key each in `orgos review`


def ask(tx: Transaction, question: Question, asker: str | None = None) -> tuple[Decision, bool]:
    """The decision, and whether it is new. The verdict goes to `asker`, by default the actor, if that is a role."""
    question, asker = _tidy(question), tx.actor if asker is None else asker
    asker = "" if asker == FOUNDER else asker
    earlier = record.with_key(tx, question.key)
    remarks = [f"You {last.state} this on {tx.when(last.settled)}." for last in earlier[-1:] if last.settled]
    if question.door == TWO_WAY:
        refused = earlier and earlier[-1].state == "rejected" and "One-way, because it was rejected before."
        if reason := doors.overruled(tx, question) or refused:
            question, remarks = question._replace(door=ONE_WAY), [reason, *remarks]
    if twin := next((old for old in earlier if _is_same(tx, old, question, asker)), None):
        return _join(tx, twin, question, asker), False
    state = "waiting" if question.door == ONE_WAY else "recorded"
    decision = Decision(
        _name(tx, question, len(earlier)), question, (asker,) if asker else (), tx.now, state, tuple(remarks)
    )
    if state == "waiting" and standing.covers(tx, asker, question.key) and allows_standing_rule(tx, question):
        decision = decision._replace(state="approved", settled=tx.now, by_rule=True)
    _file(tx, decision)
    return decision, True


def allows_standing_rule(snap: Snapshot, question: Question) -> bool:
    """Whether a rule could answer it: a plain yes or no, on none of the topics that are always the founder's."""
    return question.kind == "question" and not question.options and not doors.overruled(snap, question)


def fenced(content: str, language: str = "") -> str:
    """A code block for a question's body, which nothing in `content` can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", content))])
    return f"{fence}{language}\n{content}\n{fence}"


def _name(snap: Snapshot, question: Question, earlier: int) -> str:
    """Derived, so that a retry after a crash, or the same question on another clone, makes the same decision."""
    stem, origin = text.slug(question.title) or "decision", (question.key, question.door, question.options)
    names = (f"{stem}-{text.digest(f'{origin} {turn}')[:6]}" for turn in count(earlier))
    return next(name for name in names if not record.get(snap, name))


def _file(tx: Transaction, decision: Decision) -> None:
    page = showing.file(tx, decision)
    if not tx.create(decision.path, page):
        tx.edit(decision.path, lambda _: page)
    own: dict[str, Any] = {"asker": decision.asker, "remarks": decision.remarks, "by_rule": decision.by_rule}
    fields = {name: value for name, value in (own | decision.question._asdict()).items() if value}
    tx.untyped_record("decision.asked", decision=decision.id, **fields)


def _tidy(question: Question) -> Question:
    if sum(map(len, (question.title, question.why, question.body, *question.options))) > LIMIT:
        raise OrgosError("the question is over the limit of 256 KiB. Put the bulk in a file, and name that.")
    title, why = text.one_line(question.title, 300), question.why.strip()
    if not title:
        raise OrgosError("the title is empty. Say in a line what is to be decided.")
    if not why:
        raise OrgosError("a decision needs its reason. Add --why TEXT.")
    options = tuple(dict.fromkeys(filter(None, (text.one_line(option, 500) for option in question.options))))
    if len(options) > MAX_OPTIONS:
        raise OrgosError(f"{len(options)} options are too many to choose from. Give {MAX_OPTIONS} at most.")
    recommend = text.one_line(question.recommend, 500)
    number = showing.option_number(options, recommend)
    if options and recommend.isdecimal() and not number:
        raise OrgosError(f"there is no option {recommend} to recommend. Name one from 1 to {len(options)}.")
    return question._replace(
        title=title,
        why=why,
        door=doors.parse(question.door),
        options=options,
        recommend=options[number - 1] if number else recommend,
        blocks=tuple(filter(None, (text.one_line(blocked, 200) for blocked in question.blocks))),
        key=question.key or text.digest(doors.plain(question.title).strip(" ?.!。")),
    )


def _is_same(tx: Transaction, old: Decision, question: Question, asker: str) -> bool:
    """A settled question that is asked again is a new one: last week's yes does not cover this week."""
    if old.state == "recorded":
        return (
            question.door == TWO_WAY
            and (old.asker, old.question) == (asker, question)
            and (tx.now - old.asked < times.DAY)
        )
    offered = set(map(doors.plain, old.question.options))
    return old.state == "waiting" and (
        question.door == TWO_WAY or offered.issuperset(map(doors.plain, question.options))
    )


def _join(tx: Transaction, twin: Decision, question: Question, asker: str) -> Decision:
    remark = f"Asked again{asker and f' by {asker}'}: {text.one_line(question.why, 500)}"
    remarks = [remark] if question.why != twin.question.why and remark not in twin.remarks else None
    if remarks or asker not in ("", *twin.askers):
        tx.untyped_record("decision.joined", decision=twin.id, asker=asker or None, remarks=remarks)
    return record.find(tx, twin.id)
