"""Jobs whose signals the last weekly report found unread, each an item of the queue that one answer pauses."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from orgos.core.reports.items import Answer, Choice, Item
from orgos.core.schedule import jobs
from orgos.core.state.snapshot import Snapshot, command
from orgos.core.state.transaction import Transaction
from orgos.features.brakes import pauses
from orgos.features.desk import RULE, RULE_ANSWERS
from orgos.features.desk.events import AttentionReported, AttentionRuled
from orgos.files import text
from orgos.files.errors import OrgosError
from orgos.files.ledger import Topic

_REASON = "nobody consumed its signals"


class _Report(NamedTuple):
    at: float
    unread: dict[str, int]  # how many signals each such job sent


class _Ruling(NamedTuple):
    """The founder's answers to the proposals to pause one job."""

    at: float = 0  # of the latest
    declined: bool = False  # ever


def propose_pauses(snap: Snapshot) -> Iterator[Item]:
    for report in snap.ledger.live(_LATEST_REPORT).values():
        for name, signals in report.unread.items():
            job = snap.memo(jobs.usable).get(name)
            if job and not jobs.is_paused(snap, name, job) and not _is_answered(snap, name, report):
                yield _proposal(name, signals, since=report.at)


def _is_answered(snap: Snapshot, job: str, report: _Report) -> bool:
    """A no holds for good. A job that was paused and then resumed is proposed again by a later report."""
    ruling = snap.ledger.get(_RULINGS, job)
    return ruling is not None and (ruling.declined or ruling.at >= report.at)


def _proposal(job: str, signals: int, since: float) -> Item:
    return Item(
        kind=RULE,
        id=f"pause {job}",
        title=f"Nobody consumed its {text.count(signals, 'signal')}: pause the job {job}?",
        since=since,
        command=command("pause", job),
        apply_answer=partial(_apply_answer, job),
        facts="from the attention report",
        priority="low",
        data={"job": job},
        choices=(
            Choice(verb="yes", label="Pause job", effect=f"Pauses the job {job} until you resume it."),
            Choice(verb="no", label="Keep job", effect=f"Lets {job} go on, and this is not proposed again."),
        ),
    )


def _apply_answer(job: str, tx: Transaction, answer: Answer) -> str:
    if answer.verb == "no":
        tx.record(AttentionRuled(job=job, rule="declined"))
        return f"The job {job} goes on."
    if answer.verb != "yes":
        raise OrgosError(RULE_ANSWERS)
    confirmation = pauses.pause(tx, f"job:{job}", answer.text or _REASON)
    tx.record(AttentionRuled(job=job, rule="paused"))
    return f"{confirmation} To undo it: {command('resume', job)}"


def _fold_report(old: _Report | None, event: AttentionReported, key: str) -> _Report:
    if old and old.at > event.at:
        return old  # the journal's order is not that of the clocks, so an older report may come later
    return _Report(at=event.at, unread=dict(event.unread or {}))


def _fold_ruling(old: _Ruling | None, event: AttentionRuled, job: str) -> _Ruling:
    old = old or _Ruling()
    return _Ruling(at=max(old.at, event.at), declined=old.declined or event.rule == "declined")


_LATEST_REPORT: Topic[_Report, AttentionReported] = Topic(
    name="unread jobs", events=(AttentionReported,), keys=lambda _: [""], fold=_fold_report
)
_RULINGS: Topic[_Ruling, AttentionRuled] = Topic(
    name="ruled jobs", events=(AttentionRuled,), keys=lambda event: [event.job], fold=_fold_ruling
)
