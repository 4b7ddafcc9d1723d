"""Once every reviewer has had its turn, the founder gets one document."""

from orgos.core.schedule.runs import SLOTS, Run, Slot, slot_id
from orgos.core.signals.drafts import Draft
from orgos.core.state.roles import FOUNDER
from orgos.core.state.transaction import Transaction
from orgos.features.garden import challenges
from orgos.features.garden.challenges import ANGLES, Challenge
from orgos.files import text, times
from orgos.files.journal import Line
from orgos.files.ledger import UntypedTopic


def begin(tx: Transaction, run: Run) -> None:
    if run.slot and (key := slot_id(run.job, run.slot)) not in tx.ledger.live(_OPEN):
        tx.untyped_record("garden.opened", garden=key)


def gather(tx: Transaction, run: Run | None = None) -> None:
    for key in list(tx.ledger.live(_OPEN)):
        slot = tx.ledger.get(SLOTS, key)
        if slot and (slot.outcome or {run.role for run in slot.runs if run.outcome} >= set(slot.roles)):
            _close(tx, slot)


def _close(tx: Transaction, slot: Slot) -> None:
    made, day = challenges.waiting(tx), times.show(slot.at, tx.zone, "%Y-%m-%d")
    title = f"Memory Garden, {day}: {text.count(len(made), 'challenge')}"
    reviewers = dict.fromkeys([*slot.roles, *(challenge.role for challenge in made.values())])
    parts = (_part(slot, role, [each for each in made.values() if each.role == role]) for role in reviewers)
    page = "\n\n".join([f"# {title}", *parts]) + "\n"
    path = f"company/briefs/{day}-garden.md"
    if not tx.create(path, page) and tx.docs.text(path) != page:
        path = f"company/briefs/{day}-garden-{text.digest(page)[:4]}.md"
        tx.create(path, page)
    signal = Draft(
        "garden", (FOUNDER,), title, f"{page}\nSaved as {path}", "low", "orgos", cause=f"garden {slot.id}"
    )
    tx.untyped_record("garden.closed", [signal], garden=slot.id, path=path, challenges=list(made))


def _part(slot: Slot, role: str, made: list[Challenge]) -> str:
    outcome = next((run.outcome for run in reversed(slot.runs) if run.role == role), "ok")
    lines = [
        f"> {text.inline(each.quote, 2000)}\n\n**{ANGLES.get(each.angle, each.angle).capitalize()}** "
        f"({text.inline(each.source, 200)}): {text.inline(each.deviation, 2000)}"
        for each in made
    ]
    if outcome != "ok":
        lines.append(f"Its review did not finish ({outcome}).")
    return "\n\n".join([f"## {role}", *(lines or ["No challenge this week."])])


def _fold(is_open: bool | None, event: Line, key: str) -> bool:
    return event.name == "garden.opened" and is_open is not False


_OPEN = UntypedTopic(
    "gardens", ("garden.opened", "garden.closed"), lambda event: [event.data["garden"]], _fold, bool
)
