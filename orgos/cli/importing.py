"""`orgos import`."""

import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypedDict

import click

from orgos.cli.base import Call, command
from orgos.files import paths, text

if TYPE_CHECKING:
    from orgos.adapters.importers.bundle import Bundle, Item
    from orgos.adapters.importers.plan import Link, Plan

_LINE_LENGTH = 1000
_NOTE_LENGTH = 400
_NOTE_INDENT = " " * 22


class _SourceJson(TypedDict):
    format: str
    name: str


class _ImportJson(TypedDict):
    root: str
    started: bool
    dry_run: bool
    sources: list[_SourceJson]
    items: list[dict[str, object]]
    links: "list[Link]"


class _Outcome(NamedTuple):
    root: Path
    started_company: bool
    plan: "Plan"


@command("import")
@click.argument("path", type=click.Path(path_type=Path))
@click.option("--dry-run", is_flag=True, help="Give the account, and write nothing.")
@click.option("--link", is_flag=True, help="Read an OpenClaw team in place, and leave its cron in charge.")
@click.option("--take", metavar="JOB", help="Let orgos run one imported job.")
@click.option("--give-back", metavar="JOB", help="Undo --take.")
def import_(
    call: Call, *, path: Path, dry_run: bool, link: bool, take: str | None, give_back: str | None
) -> None:
    """Bring in a team from Paperclip, Claude Code, OpenClaw or Beads.

    Nothing is overwritten, and jobs arrive paused. Where --root names a folder that is no company, one is started.

    Example:
      orgos import ~/project/.claude/agents --dry-run
      orgos import ~/.openclaw --link --root ~/acme
      orgos import ~/.openclaw --take morning-digest
    """
    from orgos.adapters.importers import sources

    if sum(map(bool, (take, give_back, dry_run))) > 1:
        raise click.UsageError("--take, --give-back and --dry-run each go alone.")
    bundles = sources.read(path, link=link)
    if job := take or give_back:
        _move_job(call, bundles, job, to_orgos=bool(take))
        return
    outcome = _carry_out(call, bundles, dry_run=dry_run)
    data = _ImportJson(
        root=str(outcome.root),
        started=outcome.started_company,
        dry_run=dry_run,
        sources=[_SourceJson(format=bundle.kind, name=bundle.origin) for bundle in bundles],
        items=[item._asdict() for item in outcome.plan.account],
        links=outcome.plan.links,
    )
    call.show(data, "\n".join([*_account_lines(outcome.plan), "", *_summary_lines(outcome, dry_run=dry_run)]))


def _move_job(call: Call, bundles: "list[Bundle]", job: str, *, to_orgos: bool) -> None:
    from orgos.adapters.importers import moving_jobs

    move = moving_jobs.take if to_orgos else moving_jobs.give_back
    with call.act() as tx:
        message = move(tx, bundles, job)
    call.show({"job": job, "paused": not to_orgos, "message": message}, message)


def _carry_out(call: Call, bundles: "list[Bundle]", *, dry_run: bool) -> _Outcome:
    from orgos.adapters.importers import importing

    # A company is started only in a folder that was named, never wherever the user happens to be.
    named_root = call.root or os.environ.get("ORGOS_ROOT")
    root = paths.resolve(named_root) if named_root else call.company.root
    is_new = not importing.is_company(root)
    if dry_run and is_new:
        return _Outcome(root, started_company=True, plan=importing.preview(root, None, bundles))
    if dry_run:
        with call.read() as snap:
            return _Outcome(
                snap.root, started_company=False, plan=importing.preview(snap.root, snap, bundles)
            )
    if is_new:
        importing.start_company(root, bundles)
    plan = importing.import_bundles(call.company, call.identity, bundles)
    return _Outcome(call.company.root, started_company=is_new, plan=plan)


def _account_lines(plan: "Plan") -> Iterator[str]:
    # What was skipped comes last, where the user will see it.
    for item in sorted(plan.account, key=lambda item: item.outcome == "skipped"):
        yield f"{item.outcome:8}  {item.kind:8}  {text.one_line(_describe(item), _LINE_LENGTH)}"
        yield from (_NOTE_INDENT + text.one_line(note, _NOTE_LENGTH) for note in item.notes)


def _describe(item: "Item") -> str:
    line = item.source
    if target := item.id if item.kind == "job" else item.path:
        line += f" -> {target}"
    if item.reason:
        line += f": {item.reason}"
    return line


def _summary_lines(outcome: _Outcome, *, dry_run: bool) -> Iterator[str]:
    plan = outcome.plan
    if outcome.started_company:
        verb = "Would start" if dry_run else "Started"
        yield f"{verb} a company in {outcome.root}."
    yield _totals(plan, dry_run=dry_run)
    if plan.jobs:
        yield f"Jobs arrive paused. Move one over with: orgos import PATH --take {next(iter(plan.jobs))}"
    for link in plan.links:
        yield f"\nAdd this line to {link['file']}:\n  {link['line']}"
    if plan.files and not dry_run:
        yield "\nNext: orgos check, orgos role list, orgos doctor"


def _totals(plan: "Plan", *, dry_run: bool) -> str:
    outcomes = Counter(item.outcome for item in plan.account)
    written = [item for item in plan.account if item.outcome == "imported" and item.path]
    kinds = Counter(item.kind if item.id else "other file" for item in written)
    imported = ", ".join(text.count(number, kind) for kind, number in kinds.items()) or "nothing new"
    verb = "Would import" if dry_run else "Imported"
    return f"{verb} {imported}. {outcomes['kept']} already there, {outcomes['skipped']} skipped."
