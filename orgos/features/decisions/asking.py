"""Asking for a decision."""

import re
from collections.abc import Iterable
from itertools import count

from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.features.decisions import doors, pages, record, standing
from orgos.features.decisions.events import DecisionAsked, DecisionJoined
from orgos.features.decisions.record import ONE_WAY, PLAIN_KIND, TWO_WAY, Decision, Question
from orgos.files import records, text, times
from orgos.files.errors import OrgosError

MAX_QUESTION = text.MIB // 4  # characters
MAX_OPTIONS = 9  # one key each in `orgos review`
_MAX_LINE = 500  # characters of an option, a recommendation or a remark
_ID_DIGITS = 6


def ask(
    tx: Transaction, question: Question, asker: str | None = None, *, needed_by: str = ""
) -> tuple[Decision, bool]:
    """The decision, and whether it is new. The verdict goes to `asker`, by default the actor, if that is a role.

    `needed_by` is a time or a duration, as it was typed.
    """
    question = _normalise(question)
    deadline = _parse_deadline(tx, needed_by)
    if asker is None:
        asker = tx.actor
    if asker == FOUNDER:
        asker = ""  # the founder needs no signal about their own verdict
    earlier = record.with_key(tx, question.key)
    remarks = []
    if question.door == TWO_WAY and (reason := _why_one_way(tx, question, earlier)):
        question = question._replace(door=ONE_WAY)
        remarks.append(reason)
    for existing in earlier:
        if _is_repeat(tx, existing, question, asker):
            return _join(tx, existing, question, asker, deadline), False
    remarks += _last_outcome(tx, earlier)
    decision = Decision(
        id=_new_id(tx, question, times_asked=len(earlier)),
        question=question,
        askers=(asker,) if asker else (),
        asked=tx.now,
        state="waiting" if question.door == ONE_WAY else "recorded",
        remarks=tuple(remarks),
        needed_by=deadline if question.door == ONE_WAY else None,
    )
    if _is_approved_by_rule(tx, decision):
        decision = decision._replace(state="approved", settled=tx.now, by_rule=True)
    _save(tx, decision)
    return decision, True


def allows_standing_rule(snap: Snapshot, question: Question) -> bool:
    """Whether a rule could answer it: a plain yes or no, on none of the topics that are always the founder's."""
    return question.kind == PLAIN_KIND and not question.options and not doors.why_one_way(snap, question)


def fenced(content: str, language: str = "") -> str:
    """A code block for a question's body, which nothing in `content` can close."""
    longest_run = max(re.findall("`+", content), key=len, default="")
    # In Markdown, a block ends only at a fence that is at least as long as its first.
    fence = max("```", longest_run + "`", key=len)
    return f"{fence}{language}\n{content}\n{fence}"


def _normalise(question: Question) -> Question:
    """The question as it is stored. Raises OrgosError if it cannot be asked."""
    if sum(map(len, (question.title, question.why, question.body, *question.options))) > MAX_QUESTION:
        raise OrgosError("the question is over the limit of 256 KiB. Put the bulk in a file, and name that.")
    title = text.one_line(question.title, limit=300)
    if not title:
        raise OrgosError("the title is empty. Say in a line what is to be decided.")
    if not question.why.strip():
        raise OrgosError("a decision needs its reason. Add --why TEXT.")
    options = tuple(dict.fromkeys(_as_lines(question.options, limit=_MAX_LINE)))
    if len(options) > MAX_OPTIONS:
        raise OrgosError(f"{len(options)} options are too many to choose from. Give {MAX_OPTIONS} at most.")
    # Titles that differ only in case, spacing or final punctuation are the same question.
    default_key = text.digest(doors.comparable(question.title).strip(" ?.!。"))
    return question._replace(
        title=title,
        why=question.why.strip(),
        options=options,
        recommend=_recommendation(question._replace(options=options)),
        door=doors.parse(question.door),
        blocks=_as_lines(question.blocks, limit=200),
        key=question.key or default_key,
    )


def _parse_deadline(snap: Snapshot, written: str) -> float | None:
    if not written.strip():
        return None
    deadline: float = records.convert(records.Deadline, written, "needed-by").end(snap.zone, snap.now)
    if deadline <= snap.now:
        raise OrgosError(
            f"needed-by: '{text.one_line(written)}' is not in the future. Write a later time, or a duration such as 2d."
        )
    return deadline


def _last_outcome(snap: Snapshot, earlier: list[Decision]) -> list[str]:
    """A remark on the founder's last verdict on this question, if there was one."""
    for last in reversed(earlier):
        if last.settled and last.state != "withdrawn":
            return [f"You {last.state} this on {snap.when(last.settled)}."]
    return []


def _as_lines(texts: Iterable[str], limit: int) -> tuple[str, ...]:
    lines = (text.one_line(written, limit) for written in texts)
    return tuple(line for line in lines if line)


def _recommendation(question: Question) -> str:
    """The text of the option that is recommended, or else the advice as it was given."""
    options = question.options
    advice = text.one_line(question.recommend, _MAX_LINE)
    if number := question.option_number(advice):
        return options[number - 1]
    if options and advice.isdecimal():
        raise OrgosError(f"there is no option {advice} to recommend. Name one from 1 to {len(options)}.")
    return advice


def _why_one_way(snap: Snapshot, question: Question, earlier: list[Decision]) -> str:
    if reason := doors.why_one_way(snap, question):
        return reason
    if earlier and earlier[-1].state == "rejected":
        return "One-way, because it was rejected before."
    if earlier and earlier[-1].state == "withdrawn":  # or withdrawing would be a way round the founder
        return "One-way, because it was one-way before it was withdrawn."
    return ""


def _is_repeat(tx: Transaction, existing: Decision, question: Question, asker: str) -> bool:
    """Whether the question joins an existing decision that has its key, instead of making a new one."""
    if existing.state == "recorded":
        # The very same two-way choice within a day is taken for a retry.
        is_identical = existing.asker == asker and existing.question == question
        return question.door == TWO_WAY and is_identical and tx.now - existing.asked < times.DAY
    if existing.state != "waiting":
        return False  # last week's yes does not cover this week
    if question.door == TWO_WAY:
        return True  # the other door is no way round a question that waits
    # A new option makes a new decision, or the founder could never choose it.
    offered = {doors.comparable(option) for option in existing.question.options}
    return all(doors.comparable(option) in offered for option in question.options)


def _join(
    tx: Transaction, existing: Decision, question: Question, asker: str, needed_by: float | None
) -> Decision:
    """Add the asker, their reason and their date to the decision, unless it has them already."""
    by_whom = f" by {asker}" if asker else ""
    remark = f"Asked again{by_whom}: {text.one_line(question.why, _MAX_LINE)}"
    is_new_reason = question.why != existing.question.why and remark not in existing.remarks
    is_new_asker = asker and asker not in existing.askers
    is_new_date = existing.state == "waiting" and existing.takes_date(needed_by, tx.now)
    if is_new_reason or is_new_asker or is_new_date:
        remarks = (remark,) if is_new_reason else None
        tx.record(
            DecisionJoined(decision=existing.id, asker=asker or None, remarks=remarks, needed_by=needed_by)
        )
    return record.find(tx, existing.id)


def _new_id(snap: Snapshot, question: Question, times_asked: int) -> str:
    """The id comes from the question, so a retry after a crash, or another clone, makes the same decision."""
    stem = text.slug(question.title) or "decision"
    origin = (question.key, question.door, question.options)
    digests = (text.digest(f"{origin} {turn}") for turn in count(times_asked))
    ids = (f"{stem}-{digest[:_ID_DIGITS]}" for digest in digests)
    return next(candidate for candidate in ids if not record.get(snap, candidate))


def _is_approved_by_rule(snap: Snapshot, decision: Decision) -> bool:
    return (
        decision.state == "waiting"
        and standing.covers(snap, decision.asker, decision.question.key)
        and allows_standing_rule(snap, decision.question)
    )


def _save(tx: Transaction, decision: Decision) -> None:
    # The file comes first. If a crash leaves it without its event, the retry writes over it.
    content = pages.file_text(tx, decision)
    if not tx.create(decision.path, content):
        tx.edit(decision.path, lambda _: content)
    question = decision.question
    tx.record(
        DecisionAsked(
            decision=decision.id,
            asker=decision.asker,
            remarks=decision.remarks,
            by_rule=decision.by_rule,
            title=question.title,
            why=question.why,
            door=question.door,
            options=question.options,
            recommend=question.recommend,
            blocks=question.blocks,
            topic=question.topic,
            body=question.body,
            key=question.key,
            kind=question.kind,
            data=question.data,
            on_approval=question.on_approval,
            standing=question.standing,
            needed_by=decision.needed_by,
        )
    )
