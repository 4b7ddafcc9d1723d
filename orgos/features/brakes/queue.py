"""Brakes in the founder's queue, where each waits for as long as it is on."""

from functools import partial

from orgos.core.reports.items import Answer, Choice, Item
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.features.brakes import broken_files, pauses
from orgos.features.brakes.state import ALL, BRAKES, Brake, active_brakes, target_name
from orgos.files import text
from orgos.files.errors import OrgosError

_TITLE_LENGTH = 200
_LONG_TEXT = 100  # characters, past which a title may be cut where it is shown, so the text is repeated below


def queue_items(snap: Snapshot) -> list[Item]:
    return [
        _item(snap, broken_files.with_current_error(snap, brake)) for brake in active_brakes(snap).values()
    ]


def drop_notices(snap: Snapshot, items: list[Item]) -> list[Item]:
    """The queue without the signals that told of a brake, since the brake itself is in it."""
    active = active_brakes(snap)
    # Between two tries a login's brake is not on, and its notice is then all that asks the founder to log in.
    unlifted = snap.ledger.live(BRAKES).values()
    notices = {brake.signal for brake in unlifted if brake.kind != "login" or brake.id in active}
    if not notices:
        return items
    return [item for item in items if item.kind != "signal" or item.id not in notices]


def _item(snap: Snapshot, brake: Brake) -> Item:
    facts = f"since {snap.when(brake.since)}"
    if brake.until:
        facts += f", until {snap.when(brake.until)}"
    detail = []
    if len(brake.text) > _LONG_TEXT:
        detail.append(brake.text)
    if brake.remedy:
        detail.append(brake.remedy)
    return Item(
        kind="brake",
        id=brake.id,
        title=text.one_line(brake.text, _TITLE_LENGTH),
        since=brake.since,
        command=brake.command,
        apply_answer=partial(_apply_answer, brake),
        facts=facts,
        detail=tuple(detail),
        blocks=1,
        choices=(_resume_choice(brake),) if brake.resumable else (),
        priority="normal" if brake.kind == "pause" else "high",
    )


def _resume_choice(brake: Brake) -> Choice:
    separator = " on " if brake.kind == "login" else ", "  # a runner on a machine
    names = separator.join(map(target_name, brake.targets))
    subject = "the whole company" if ALL in brake.targets else names
    return Choice(verb="yes", label="Resume", effect=f"Lifts this brake from {subject}.")


def _apply_answer(brake: Brake, tx: Transaction, answer: Answer) -> str:
    if not brake.resumable:
        raise OrgosError(f"no answer lifts this brake. {text.sentence(brake.text)} {brake.remedy}")
    if answer.verb not in ("yes", "done") and answer.text.strip().casefold() != "resume":
        raise OrgosError("a brake stays in the queue while it is on. Answer 'yes' to lift it.")
    return pauses.resume(tx, brake.id)
