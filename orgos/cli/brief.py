"""`orgos brief`, `orgos dismiss` and `orgos state`."""

import click

from orgos.cli.base import Call, command, completing, group, markdown, say
from orgos.core.reports import board, brief, evening, open_alerts
from orgos.core.reports.events import PageKind
from orgos.core.state.snapshot import Snapshot


@command("brief")
@click.option(
    "--save", is_flag=True, help="Also write it to company/briefs/. The next brief's news starts here."
)
@click.option(
    "--evening", "is_evening", is_flag=True, help="The evening report: today's work and tomorrow's runs."
)
@click.option(
    "--since", metavar="WHEN", help="An account of the time since then: a duration such as 2w, or a time."
)
def brief_(call: Call, *, save: bool, is_evening: bool, since: str | None) -> None:
    """Show what needs you, and what went wrong.

    Example:
      orgos brief
      orgos brief --evening --save
      orgos brief --since 2w
    """
    if is_evening and since is not None:
        raise click.UsageError("The evening report is of today. Pass either --evening or --since.")
    kind: PageKind = "evening" if is_evening else "morning"
    if since is not None:
        kind = "period"
    if save:
        with call.write() as tx:
            page = _compose(tx, kind, since or "")
            data = _json_if_asked(call, tx, page)  # before saving, which is where the next brief starts
            data["path"] = brief.save(tx, kind, page)
            say(f"Saved {data['path']}")
    else:
        with call.read() as snap:
            page = _compose(snap, kind, since or "")
            data = _json_if_asked(call, snap, page)
    call.show(data, markdown(page.text))


def _compose(snap: Snapshot, kind: PageKind, since: str) -> brief.Brief:
    if kind == "morning":
        return brief.compose(snap)
    if kind == "evening":
        return evening.compose(snap)
    from orgos.core.reports import period

    return period.compose(snap, period.beginning(snap, since))


def _json_if_asked(call: Call, snap: Snapshot, page: brief.Brief) -> dict[str, object]:
    return dict(brief.as_json(snap, page)) if call.json else {}


def _alert_ids(snap: Snapshot) -> list[str]:
    return [alert.id for alert in open_alerts.gather(snap)]


@command()
@click.argument("ids", nargs=-1, shell_complete=completing(_alert_ids))
@click.option("--all", "everything", is_flag=True, help="Dismiss all but the news.")
def dismiss(call: Call, *, ids: tuple[str, ...], everything: bool) -> None:
    """Take an expiry, a failure or another line out of the brief.

    A job comes back if it fails again. The id `news` takes all that only tells
    of the time since the last brief, such as answers and handoffs.

    Example:
      orgos dismiss growth-daily
    """
    from orgos.core.reports import dismissing

    if bool(ids) == everything:
        raise click.UsageError("Name what to dismiss, as the brief does, or pass --all.")
    with call.act() as tx:
        dismissed = dismissing.dismiss(tx, ids)
    names = ", ".join(dismissed) or "nothing"
    call.show({"dismissed": dismissed}, f"Dismissed {names}.")


@group()
def state() -> None:
    """Keep the board, COMPANY-STATE.md, current.

    Example:
      orgos state refresh
    """


@state.command()
def refresh(call: Call) -> None:
    """Rewrite the board's block of pending signals and blockers.

    Example:
      orgos state refresh
    """
    with call.write() as tx:
        changed = board.refresh(tx)
    outcome = "was refreshed" if changed else "is current"
    call.show({"path": board.PATH, "changed": changed}, f"{board.PATH} {outcome}.")


@state.command("set")
@click.option("--stage", default="", metavar="TEXT", help="Where the company stands, in a line.")
@click.option(
    "--priority", "priorities", multiple=True, metavar="TEXT", help="One of today's priorities; repeat it."
)
def set_(call: Call, stage: str, priorities: tuple[str, ...]) -> None:
    """Write the board's block with the stage and today's priorities.

    Example:
      orgos state set --stage 'Private beta' --priority 'Ship the feed' --as secretary
    """
    with call.act() as tx:
        board.set_focus(tx, stage, priorities)
    call.show({"path": board.PATH}, f"{board.PATH} has the new stage and priorities.")
