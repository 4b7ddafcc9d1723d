"""`orgos import`."""

import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from orgos.cli.base import Call, command
from orgos.files import text

if TYPE_CHECKING:
    from orgos.adapters.importers.bundle import Bundle
    from orgos.adapters.importers.plan import Plan


@command("import")
@click.argument("path", type=click.Path(path_type=Path))
@click.option("--dry-run", is_flag=True, help="Give the account, and write nothing.")
@click.option("--link", is_flag=True, help="Read an OpenClaw team in place, and leave its cron in charge.")
@click.option("--take", metavar="JOB", help="Let orgos run one imported job.")
@click.option("--give-back", metavar="JOB", help="Undo --take.")
def import_(
    call: Call, path: Path, dry_run: bool, link: bool, take: str | None, give_back: str | None
) -> None:
    """Bring in a team from Paperclip, Claude Code, OpenClaw or Beads.

    Nothing is overwritten, and jobs arrive paused. Where --root names a folder that is no company, one is started.

    Example:
      orgos import ~/project/.claude/agents --dry-run
      orgos import ~/.openclaw --link --root ~/acme
      orgos import ~/.openclaw --take morning-digest
    """
    from orgos.adapters.importers import importing, sources

    if (take or give_back) and (dry_run or (take and give_back)):
        raise click.UsageError("--take, --give-back and --dry-run each go alone.")
    bundles = sources.read(path, link=link)
    if name := take or give_back:
        with call.act() as tx:
            message = (importing.take if take else importing.give_back)(tx, bundles, name)
        return call.show({"job": name, "paused": not take, "message": message}, message)
    root, new, plan = _carry_out(call, bundles, dry_run)
    data = {
        "root": str(root),
        "started": new,
        "dry_run": dry_run,
        "sources": [{"format": bundle.kind, "name": bundle.origin} for bundle in bundles],
        "items": [item._asdict() for item in plan.items],
        "links": plan.lines,
    }
    started = [f"{'Would start' if dry_run else 'Started'} a company in {root}."] if new else []
    return call.show(data, "\n".join([*_account(plan), "", *started, *_summary(plan, dry_run)]))


def _carry_out(call: Call, bundles: "list[Bundle]", dry_run: bool) -> "tuple[Path, bool, Plan]":
    from orgos.adapters.importers import importing

    given = call.root or os.environ.get("ORGOS_ROOT")
    root = Path(given).expanduser().resolve() if given else call.company.root
    new = not importing.is_company(root)
    if new and dry_run:
        return root, new, importing.preview(root, None, bundles)
    if dry_run:
        with call.read() as snap:
            return snap.root, new, importing.preview(snap.root, snap, bundles)
    if new:
        importing.found(root, bundles)
    return call.company.root, new, importing.run(call.company, call.identity, bundles)


def _account(plan: "Plan") -> Iterator[str]:
    for item in sorted(plan.items, key=lambda item: item.outcome == "skipped"):
        target = item.id if item.kind == "job" else item.path
        line = f"{item.source}{target and ' -> '}{target}{item.reason and ': '}{item.reason}"
        yield f"{item.outcome:8}  {item.kind:8}  {text.one_line(line, 1000)}"
        yield from (f"{'':22}{text.one_line(note, 400)}" for note in item.notes)


def _summary(plan: "Plan", dry_run: bool) -> Iterator[str]:
    outcomes = Counter(item.outcome for item in plan.items)
    new = [item for item in plan.items if item.outcome == "imported" and item.path]
    kinds = Counter(item.kind if item.id else "other file" for item in new)
    counted = ", ".join(text.count(number, kind) for kind, number in kinds.items()) or "nothing new"
    verb = "Would import" if dry_run else "Imported"
    yield f"{verb} {counted}. {outcomes['kept']} already there, {outcomes['skipped']} skipped."
    if plan.jobs:
        yield f"Jobs arrive paused. Move one over with: orgos import PATH --take {next(iter(plan.jobs))}"
    for link in plan.lines:
        yield f"\nAdd this line to {link['file']}:\n  {link['line']}"
    if plan.files and not dry_run:
        yield "\nNext: orgos check, orgos role list, orgos doctor"
