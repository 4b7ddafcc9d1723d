"""One role: its scorecard, its latest runs, its definition, and what it would be given at boot."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, TypedDict

from orgos.core.boot import steps
from orgos.core.company import Company
from orgos.core.runner import tick
from orgos.core.schedule.runs import Run
from orgos.core.state.snapshot import Snapshot
from orgos.features.team import views
from orgos.features.team.scorecard import Period, runs_begun
from orgos.files import text, times
from orgos.files.errors import OrgosError
from orgos.web import warm_signals
from orgos.web.address import Address
from orgos.web.pages import file, role_card
from orgos.web.pages.role_card import Card
from orgos.web.rendering import Frame, Page

_PERIODS = {"1d": "Day", "7d": "Week", "30d": "Month"}
_RUNS_SHOWN = 6


class BootStep(NamedTuple):
    number: int
    name: str
    text: str
    tokens: int


class BootPreview(NamedTuple):
    steps: list[BootStep] = []
    tokens: int = 0
    budget: int = 0
    left_out: list[str] = []
    fault: str = ""  # why it cannot boot


class _Past(NamedTuple):
    """What the page counts from the journal."""

    basis: object  # with another, it is counted again
    scorecard: views.Scorecard
    runs: list[Run]


# Counting a busy week is slow, and an open page is drawn again at each change of any file.
_past_by_root: dict[Path, _Past] = {}


class _Values(TypedDict):
    card: Card
    boss: str | None
    since: str
    periods: dict[str, str]
    scorecard: list[views.Row]
    goals: list[str]
    runs: list[Run]
    boot: BootPreview
    definition: file.Document | None


def read_page(company: Company, here: Address) -> Page:
    since = here["since"] or views.DEFAULT_PERIOD
    with warm_signals.read(company) as snap:
        frame = Frame(snap)
        role = snap.team.role(here["role"])
        past = _past(snap, role.id, since)
        values = _Values(
            card=role_card.cards(snap)[role.id],
            boss=snap.team.boss(role.id),
            since=since,
            periods=_PERIODS,
            scorecard=views.rows(past.scorecard),
            goals=views.goal_lines(snap, past.scorecard),
            runs=[tick.for_display(snap, run) for run in past.runs],
            boot=_preview_boot(snap, role.id),
            definition=None,
        )
    # The card has the error of a file that cannot be read.
    with suppress(OrgosError):
        values["definition"] = file.read_document(company, role.path)
    return Page("role.html", frame, values)


def _past(snap: Snapshot, role: str, since: str) -> _Past:
    """Kept until the next event, and for a minute at most."""
    basis = (role, since, snap.journal.last_indexed(), snap.now // times.MINUTE)
    kept = _past_by_root.get(snap.root)
    if kept is None or kept.basis != basis:
        scorecard = views.gather(snap, role, since)
        kept = _Past(basis=basis, scorecard=scorecard, runs=_latest_runs(snap, role, scorecard.period))
        _past_by_root[snap.root] = kept
    return kept


def _latest_runs(snap: Snapshot, role: str, period: Period) -> list[Run]:
    own = [run for run in runs_begun(snap, period, [role]) if run.outcome != "skipped"]
    own.sort(key=lambda run: -run.started)
    return own[:_RUNS_SHOWN]


def _preview_boot(snap: Snapshot, role: str) -> BootPreview:
    """As `orgos boot --dry-run`, which leaves no boot record."""
    try:
        boot = steps.compose(snap, role)
    except OrgosError as error:
        return BootPreview(fault=str(error))
    return BootPreview(
        steps=[
            BootStep(
                number=step.n, name=step.name, text=text.printable(step.text), tokens=text.tokens(step.text)
            )
            for step in boot.steps
        ],
        tokens=text.tokens(boot.text),
        budget=boot.budget,
        left_out=[entry["path"] for entry in boot.omitted],
    )
