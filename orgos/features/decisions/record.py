"""Decisions, folded from the journal. Their files are copies to read, so no edit of one settles anything."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot
from orgos.files.errors import OrgosError, nearest
from orgos.files.journal import Line
from orgos.files.ledger import UntypedTopic

FOLDER = "company/decisions"
ONE_WAY, TWO_WAY = "one-way", "two-way"


class Question(NamedTuple):
    title: str
    why: str
    door: str = ONE_WAY
    options: tuple[str, ...] = ()
    recommend: str = ""  # an option's number or text, or advice in words
    blocks: tuple[str, ...] = ()  # what waits for the verdict
    topic: str = ""
    body: str = ""  # Markdown
    key: str = ""  # one decision waits for each key; by default it comes from the title
    kind: str = "question"  # the hook `verdict KIND` acts on the verdict
    data: Mapping[str, object] = {}  # the asking feature's own
    on_approval: str = ""  # added to the asker's signal
    standing: bool = False  # whether it may be approved with `always`

    @property
    def recommended(self) -> int | None:
        """The recommended option's number. Once asked, `recommend` is its text, even where that is a number."""
        return self.options.index(self.recommend) + 1 if self.recommend in self.options else None


class Decision(NamedTuple):
    id: str
    question: Question
    askers: tuple[str, ...]  # none where no role asked
    asked: float
    state: str  # waiting, approved, rejected, or for a two-way door recorded
    remarks: tuple[str, ...] = ()  # why its door was changed, and what later askers said
    settled: float | None = None
    option: int | None = None
    note: str = ""
    always: bool = False
    by_rule: bool = False  # approved as it was asked, by a standing rule

    @property
    def asker(self) -> str:
        return self.askers[0] if self.askers else ""

    @property
    def path(self) -> str:
        return f"{FOLDER}/{self.id}.md"

    @property
    def choice(self) -> str:
        return self.question.options[self.option - 1] if self.option else ""

    @property
    def said(self) -> str:
        """Such as `Rejected` or `Approved always`."""
        return self.state.capitalize() + (" always" if self.always else "")


def waiting(snap: Snapshot) -> list[Decision]:
    """Oldest first."""
    return sorted(snap.ledger.live(DECISIONS).values(), key=lambda decision: (decision.asked, decision.id))


def history(snap: Snapshot, since: float = 0) -> list[Decision]:
    """All that were asked since then, oldest first. It costs time in proportion."""
    return list(snap.ledger.history(DECISIONS, since).values())


def get(snap: Snapshot, key: str) -> Decision | None:
    return snap.ledger.get(DECISIONS, key)


def with_key(snap: Snapshot, key: str) -> list[Decision]:
    """Each decision that had this `Question.key`, oldest first."""
    return [found for name in snap.ledger.get(_KEYS, key) or () if (found := get(snap, name))]


def find(snap: Snapshot, name: str) -> Decision:
    """By id, path or unique prefix; what waits comes before what is settled."""
    stem, live = name.removeprefix(f"{FOLDER}/").removesuffix(".md"), snap.ledger.live(DECISIONS)
    keys = [key for key in live if key.startswith(stem)] or snap.ledger.keys(DECISIONS, stem)
    if found := get(snap, keys[0] if stem and len(keys) == 1 else stem):
        return found
    if stem and len(keys) > 1:
        raise OrgosError(f"'{name}' starts several ids: {', '.join(keys[:9])}. Type more of it.")
    hint = f" Did you mean {near}?" if (near := nearest(stem, live)) else ""
    raise OrgosError(f"no decision '{name[:80]}'.{hint} See: orgos decision list --all")


def as_json(snap: Snapshot, decision: Decision) -> dict[str, Any]:
    question = decision.question
    return {
        "id": decision.id,
        "title": question.title,
        "door": question.door,
        "state": decision.state,
        "kind": question.kind,
        "why": question.why,
        "options": question.options,
        "recommendation": question.recommend or None,
        "blocks": question.blocks,
        "asked_by": decision.askers,
        "asked": snap.iso(decision.asked),
        "remarks": decision.remarks,
        "body": question.body,
        "settled": snap.iso(decision.settled),
        "option": decision.option,
        "note": decision.note or None,
        "always": decision.always,
        "by_rule": decision.by_rule,
        "path": decision.path,
    }


def _fold(old: Decision | None, event: Line, key: str) -> Decision | None:
    data = event.data
    if event.name in ("decision.asked", "decision.joined"):
        decision = old or (_first(event, key) if event.name == "decision.asked" else None)
        return decision and decision._replace(
            askers=tuple(dict.fromkeys([*decision.askers, *filter(None, [str(data.get("asker", ""))])])),
            remarks=tuple(dict.fromkeys([*decision.remarks, *map(str, data.get("remarks", ()))])),
        )
    state = event.name.removeprefix("decision.")
    # Where two clones disagree, the rejection stands: it is the one that can be undone.
    if not old or event.actor != FOUNDER or old.state in (state, "rejected"):
        return old
    option = range(1, len(old.question.options) + 1).index(data["option"]) + 1 if "option" in data else None
    note, always = str(data.get("note", "")), bool(data.get("always"))
    return old._replace(state=state, settled=event.at, option=option, note=note, always=always)


def _first(event: Line, key: str) -> Decision:
    if "/" in key:
        raise ValueError(key)  # it names a file
    blank = Question("", "")
    given = event.data.keys() & Question._fields
    question = blank._replace(**{name: type(getattr(blank, name))(event.data[name]) for name in given})
    if event.data.get("by_rule"):
        return Decision(key, question, (), event.at, "approved", settled=event.at, by_rule=True)
    return Decision(key, question, (), event.at, "waiting" if question.door == ONE_WAY else "recorded")


def _collect(names: tuple[str, ...] | None, event: Line, key: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys([*(names or ()), str(event.data["decision"])]))


_EVENTS = tuple(f"decision.{name}" for name in ("asked", "joined", "approved", "rejected"))
DECISIONS = UntypedTopic(
    "decisions",
    _EVENTS,
    lambda event: [event.data["decision"]],
    _fold,
    lambda found: found.state == "waiting",
)
_KEYS = UntypedTopic(
    "decision keys", _EVENTS[:1], lambda event: [event.data["key"]], _collect, lambda _: False
)
