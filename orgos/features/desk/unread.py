"""Jobs whose signals the last weekly report found unread, each an item of the queue that one answer pauses."""

from collections.abc import Iterator
from functools import partial

from orgos.core.reports.items import Answer, Item
from orgos.core.schedule import jobs
from orgos.core.state.snapshot import Snapshot, command
from orgos.core.state.transaction import Transaction
from orgos.features.brakes import pauses
from orgos.features.desk import RULE, RULE_ANSWERS
from orgos.files import text
from orgos.files.errors import OrgosError
from orgos.files.journal import Line
from orgos.files.ledger import UntypedTopic

_REASON = "nobody consumed its signals"


def items(snap: Snapshot) -> Iterator[Item]:
    for at, unread in snap.ledger.live(_LATEST).values():
        for name, signals in unread.items():
            job, ruled = snap.memo(jobs.usable).get(name), snap.ledger.get(_RULED, name)
            if not job or jobs.is_paused(snap, name, job) or (ruled and (ruled[1] or ruled[0] >= at)):
                continue
            yield Item(
                RULE,
                f"pause {name}",
                f"Nobody consumed its {text.count(signals, 'signal')}: pause the job {name}?",
                at,
                command("pause", name),
                partial(_answer, name),
                facts="from the attention report",
                detail=("With yes, it stops until you resume it. With no, this is not proposed again.",),
                priority="low",
                data={"job": name},
                verbs=("yes", "no"),
            )


def _answer(job: str, tx: Transaction, said: Answer) -> str:
    if said.verb == "no":
        tx.untyped_record("attention.ruled", job=job, rule="declined")
        return f"The job {job} goes on."
    if said.verb != "yes":
        raise OrgosError(RULE_ANSWERS)
    paused = pauses.pause(tx, f"job:{job}", said.text or _REASON)
    tx.untyped_record("attention.ruled", job=job, rule="paused")
    return f"{paused} To undo it: {command('resume', job)}"


def _latest(old: tuple[float, dict[str, int]] | None, event: Line, key: str) -> tuple[float, dict[str, int]]:
    return old if old and old[0] > event.at else (event.at, dict(event.data.get("unread", {})))


def _ruled(old: tuple[float, bool] | None, event: Line, key: str) -> tuple[float, bool]:
    at, declined = old or (0, False)
    return max(at, event.at), declined or event.data["rule"] == "declined"


_LATEST = UntypedTopic("unread jobs", ("attention.reported",), lambda _: [""], _latest)
_RULED = UntypedTopic("ruled jobs", ("attention.ruled",), lambda event: [event.data["job"]], _ruled)
