"""A garden opens with its first review. Once every reviewer has had its turn, the founder gets one document."""

from typing import Literal

from orgos.core.schedule.runs import SLOTS, Run, Slot, slot_id
from orgos.core.signals.drafts import Draft
from orgos.core.state.roles import FOUNDER
from orgos.core.state.transaction import HOUSEKEEPER, Transaction
from orgos.features.garden import challenges
from orgos.features.garden.challenges import ANGLES, LENGTH_LIMIT, Challenge
from orgos.features.garden.events import GardenClosed, GardenOpened
from orgos.files import text, times
from orgos.files.ledger import Topic

_SUFFIX_LENGTH = 4

_GardenEvent = GardenOpened | GardenClosed
_State = Literal["open", "closed"]


def open_garden(tx: Transaction, run: Run) -> None:
    if not run.slot:  # a garden goes by its slot's id, and closes with that slot
        return
    garden = slot_id(run.job, run.slot)
    if garden not in tx.ledger.live(_OPEN_GARDENS):
        tx.record(GardenOpened(garden=garden))


def close_finished_gardens(tx: Transaction) -> None:
    for garden in list(tx.ledger.live(_OPEN_GARDENS)):
        slot = tx.ledger.get(SLOTS, garden)
        if slot and _is_finished(slot):
            _close(tx, slot)


def _is_finished(slot: Slot) -> bool:
    ended_roles = {run.role for run in slot.runs if run.outcome}
    return bool(slot.outcome) or ended_roles.issuperset(slot.roles)


def _close(tx: Transaction, slot: Slot) -> None:
    waiting = challenges.waiting(tx)
    day = times.show(slot.at, tx.zone, "%Y-%m-%d")
    title = f"Memory Garden, {day}: {text.count(len(waiting), 'challenge')}"
    # A role that is no reviewer may have made a challenge too.
    roles = dict.fromkeys([*slot.roles, *(challenge.role for challenge in waiting.values())])
    sections = [_section(slot, role, list(waiting.values())) for role in roles]
    page = "\n\n".join([f"# {title}", *sections]) + "\n"
    path = _save(tx, day, page)
    signal = Draft(
        type="garden",
        to=(FOUNDER,),
        title=title,
        body=f"{page}\nSaved as {path}",
        priority="low",
        sender=HOUSEKEEPER,
        cause=f"garden {slot.id}",
    )
    # The page is saved first, and one line closes and sends, so a crash cannot send it twice.
    tx.record(GardenClosed(garden=slot.id, path=path, challenges=tuple(waiting), sends=(signal,)))


def _save(tx: Transaction, day: str, page: str) -> str:
    path = f"company/briefs/{day}-garden.md"
    # The same text is there already after a crash. Another text is a second garden on the same day.
    if not tx.create(path, page) and tx.docs.text(path) != page:
        suffix = text.digest(page)[:_SUFFIX_LENGTH]
        path = f"company/briefs/{day}-garden-{suffix}.md"
        tx.create(path, page)
    return path


def _section(slot: Slot, role: str, waiting: list[Challenge]) -> str:
    paragraphs = [_as_markdown(challenge) for challenge in waiting if challenge.role == role]
    outcome = next((run.outcome for run in reversed(slot.runs) if run.role == role), "ok")
    if outcome != "ok":
        paragraphs.append(f"Its review did not finish ({outcome}).")
    if not paragraphs:
        paragraphs.append("No challenge this week.")
    return "\n\n".join([f"## {role}", *paragraphs])


def _as_markdown(challenge: Challenge) -> str:
    quote = text.inline(challenge.quote, limit=LENGTH_LIMIT)
    angle = ANGLES.get(challenge.angle, challenge.angle).capitalize()
    source = text.inline(challenge.source, limit=200)
    deviation = text.inline(challenge.deviation, limit=LENGTH_LIMIT)
    return f"> {quote}\n\n**{angle}** ({source}): {deviation}"


def _fold(state: _State | None, event: _GardenEvent, key: str) -> _State:
    if isinstance(event, GardenClosed):
        return "closed"
    return state or "open"  # one that has closed stays closed, even if a late reviewer opens it again


_OPEN_GARDENS: Topic[_State, _GardenEvent] = Topic(
    name="gardens",
    events=(GardenOpened, GardenClosed),
    keys=lambda event: [event.garden],
    fold=_fold,
    live=lambda state: state == "open",
)
