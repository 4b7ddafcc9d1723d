"""Carrying out an import, into a company that it may have to start."""

from pathlib import Path

from orgos.adapters.importers import placing, schedules_file, secrets
from orgos.adapters.importers.bundle import Bundle
from orgos.adapters.importers.events import ImportDone
from orgos.adapters.importers.existing import Existing
from orgos.adapters.importers.plan import Plan
from orgos.core.boot import steps
from orgos.core.company import Company
from orgos.core.reports import board
from orgos.core.schedule import jobs
from orgos.core.state import settings
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.features.start import init
from orgos.features.tasks import router
from orgos.files import header, text, times, write

_ABOUT_LENGTH = 1000
_SETTINGS = """\
format: {format}
name: {name}
timezone: {zone}

# How a role is started. No agent runs, and nothing is spent, until you uncomment one.
runners:
  # default: {{kind: claude}}
  # default: {{kind: codex}}
  # default: {{kind: openclaw}}
"""


def is_company(root: Path) -> bool:
    return any((root / path).exists() for path in (board.PATH, settings.PATH))


def start_company(root: Path, bundles: list[Bundle]) -> None:
    """Start a company with no roles and no runner, for the team to move into."""
    # Of several packages, none speaks for the whole company.
    described_by = bundles[0] if len(bundles) == 1 else Bundle(kind="", origin="")
    for path, content in _first_files(root, described_by).items():
        write.create(root / path, secrets.scrubbed(content, bundles[0].secrets))


def _first_files(root: Path, bundle: Bundle) -> dict[str, str]:
    goals = "".join(f"- {goal}\n" for goal in bundle.goals) or "Replace this page with your year.\n"
    about = text.one_line(bundle.about, _ABOUT_LENGTH) or "Replace this line with what the company does."
    name = header.scalar(bundle.title or root.name)
    return {
        "company/context/identity.md": "# The founder\n\nReplace this page with who you are.\n",
        "company/context/annual-plan.md": f"# Annual plan\n\n{goals}",
        steps.PROTOCOL: text.read(init.EXAMPLE, steps.PROTOCOL),
        "signals/README.md": text.read(init.EXAMPLE, "signals/README.md"),
        # These two make it a company, so they come last: an import that was cut short starts it again.
        settings.PATH: _SETTINGS.format(format=settings.FORMAT, name=name, zone=times.local_zone_name()),
        board.PATH: f"# Company state\n\n{about}\n",
    }


def preview(root: Path, snap: Snapshot | None, bundles: list[Bundle]) -> Plan:
    """Raises, before anything is written, if schedules.yaml cannot take the plan's jobs."""
    plan = placing.make_plan(Existing(root, snap), bundles)
    if plan.jobs and (root / jobs.PATH).exists():
        schedules_file.with_jobs(text.read(root, jobs.PATH), plan.jobs)  # a trial, which may refuse
    elif plan.jobs and snap:
        snap.memo(jobs.read_file).need()  # which refuses a schedules.yml, or a link that leads nowhere
    return plan


def import_bundles(company: Company, identity: str | None, bundles: list[Bundle]) -> Plan:
    with company.read() as snap:
        plan = preview(company.root, snap, bundles)
    if not (plan.files or plan.jobs):
        return plan  # without the housekeeping of a writing command, so that not a byte changes
    with company.write(identity) as tx:
        # Again, since the company may have changed before the lock was taken.
        plan = preview(company.root, tx, bundles)
        _write_plan(tx, plan)
        router.adopt(tx)
        origins = tuple(bundle.origin for bundle in bundles)
        tx.record(ImportDone(origins=origins, files=len(plan.files), jobs=tuple(plan.jobs)))
    return plan


def _write_plan(tx: Transaction, plan: Plan) -> None:
    # One path that leads out of the company refuses the whole import.
    for path in plan.files:
        tx.docs.confine(path)
    for path, content in plan.files.items():
        tx.create(path, content)
    if plan.jobs:
        tx.create(jobs.PATH, schedules_file.default_content())
        tx.edit(jobs.PATH, lambda content: schedules_file.with_jobs(content, plan.jobs))
