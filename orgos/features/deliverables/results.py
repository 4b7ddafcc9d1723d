"""What follows from a checklist: a pass is silent, and a failure goes to its author and then to the founder."""

import os
from functools import partial
from typing import Any, NamedTuple

from orgos.core.reports.items import Answer, Item
from orgos.core.signals import actions, inbox
from orgos.core.signals.drafts import Draft
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.files import text
from orgos.files.journal import Line
from orgos.files.ledger import UntypedTopic

TYPE = "checklist"
FAILURES = 2  # in a row, before the founder hears
_KEPT = 20_000  # characters of the work that the journal and a signal carry
_AROUND = 200  # letters that a cleared call may have besides the work's own
_PROSE = (*text.MARKDOWN, ".txt", ".html", ".eml")  # a second such file would go out unchecked


class Work(NamedTuple):
    text: str
    path: str = ""  # from the root, where it is a file of its own
    digest: str = ""  # of that file


class Result(NamedTuple):
    checklist: str
    work: Work
    failures: list[str]
    score: float | None = None
    clears: tuple[str, ...] = ()


def as_json(result: Result) -> dict[str, Any]:
    return {
        "checklist": result.checklist,
        "passed": not result.failures,
        "failures": result.failures,
        "score": result.score,
    }


def is_waived(snap: Snapshot, role: str, work: Work) -> bool:
    return bool(snap.untyped_latest("checklist.waived", role=role, digest=text.digest(work.text)))


def record(tx: Transaction, result: Result) -> None:
    """Journal the actor's result. Either way it stands in for the author's signal about the last failure."""
    role, work = tx.actor, result.work
    last, raised = (inbox.with_key(tx, f"{TYPE} {role} {reader}") for reader in ("author", FOUNDER))
    fields: dict[str, Any] = {
        "role": role,
        "checklist": result.checklist,
        "work": work.path or None,
        "file_digest": work.digest or None,
        "digest": text.digest(work.text),
        "text": work.text if len(work.text) <= _KEPT else None,
        "score": result.score,
        "clears": result.clears or None,
        **({"signal": last.id, "shares": last.waiting} if last else {}),
    }
    if result.failures:
        attempt, count = f"{TYPE}-{os.urandom(5).hex()}", tx.ledger.live(_STREAKS).get(role, 0) + 1
        sends = _signals(result, role, attempt, count)
        tx.untyped_record("checklist.failed", sends, attempt=attempt, failures=result.failures, **fields)
        return
    tx.untyped_record("checklist.passed", **fields)
    failed = raised and tx.untyped_latest("checklist.failed", attempt=raised.cause)
    if raised and failed and failed.data.get("work", "") == work.path:
        tx.untyped_record(
            "signal.consumed", signal=raised.id, shares=raised.waiting, note="It has passed since."
        )


def arrange(snap: Snapshot, items: list[Item]) -> list[Item]:
    """The founder's `yes` to a failure accepts that very text."""
    return [
        item._replace(apply_answer=partial(_answer, item), verbs=("yes", "no", "text", "done"), blocks=1)
        if item.kind == TYPE
        else item
        for item in items
    ]


def _signals(result: Result, role: str, attempt: str, count: int) -> list[Draft]:
    name = result.work.path or text.one_line(result.work.text, 50)
    listed = "\n".join(f"- {failure}" for failure in result.failures)
    back = Draft(
        TYPE,
        (role,),
        f"Failed the checklist {result.checklist}: {name}",
        f"{listed}\n\nMend it, and check it again.",
        sender="orgos",
        key=f"{TYPE} {role} author",
        cause=attempt,
    )
    up = back._replace(
        to=(FOUNDER,),
        title=f"{role} failed the checklist {result.checklist} {count} times running: {name}",
        body=f"{listed}\n\nAnswer yes to accept it as it stands, or say what to change.\n\n{result.work.text[:_KEPT]}",
        sender=role,
        key=f"{TYPE} {role} {FOUNDER}",
    )
    return [back, up] if count >= FAILURES else [back]


def _answer(item: Item, tx: Transaction, said: Answer) -> str:
    signal = inbox.find(tx, item.id)
    failed = tx.untyped_latest("checklist.failed", attempt=signal.cause)
    if said.verb != "yes" or not failed:
        return item.apply_answer(tx, said)
    kept = {
        name: failed.data.get(name)
        for name in ("checklist", "work", "file_digest", "digest", "text", "clears")
    }
    role = str(failed.data.get("role"))
    body = f"The founder accepts this text as it stands, so it now passes. {said.text}"
    reply = Draft("reply", (role,), f"Re: {signal.title}", body, sender=FOUNDER, wake=True).after(
        signal, "waived"
    )
    tx.untyped_record("checklist.waived", [reply], role=role, **kept, **actions.consuming(tx, signal))
    return f"Accepted as it stands. Told {role}."


def _streak(count: int | None, event: Line, key: str) -> int:
    return (count or 0) + 1 if event.name == "checklist.failed" else 0


_EVENTS = ("checklist.failed", "checklist.passed", "checklist.waived")
_STREAKS = UntypedTopic("checklist failures", _EVENTS, lambda event: [event.data["role"]], _streak, bool)
