"""`orgos goal`."""

import click

from orgos.cli.base import Call, complete_role, completing, group, say, table
from orgos.features.goals import FOLDER, detail, goal_files, standing, tracking, views, wording

_id = click.argument("name", metavar="ID", shell_complete=completing(standing.goals))


@group()
def goal() -> None:
    """See how the goals stand, and report their values.

    A goal is a file in company/goals/: a number to reach by a date, or a commitment that recurs.

    Example:
      orgos goal list
      orgos goal report organisers 240 --as cmo
    """


@goal.command("list")
@click.option("--for", "role", metavar="ROLE", shell_complete=complete_role, help="Only this role's.")
def list_(call: Call, role: str | None) -> None:
    """List the goals and commitments, the worst first.

    Example:
      orgos goal list --for cmo
    """
    with call.read() as snap:
        snap.settings_file.need()
        goals = views.owned_by(snap, snap.team.person(role)) if role else list(standing.goals(snap).values())
        rows = [(one.id, one.state, one.owner, wording.progress(snap, one), one.title) for one in goals]
        listed = table(
            ("id", "state", "owner", "progress", "title"), rows, f"No goals. Each is a file in {FOLDER}/."
        )
        call.show([views.as_json(snap, one) for one in goals], listed)
        for one in goals:
            if one.error:
                say(f"The command of {one.id} fails: {one.error}")
        for file in snap.once(goal_files.read_folder).values():
            for problem in file.problems:
                say(str(problem))


@goal.command()
@_id
def show(call: Call, name: str) -> None:
    """Show a goal's trend and pace, and the work and spend that serve it.

    Example:
      orgos goal show organisers
    """
    with call.read() as snap:
        shown = detail.gather(snap, standing.find(snap, name))
        call.show(detail.as_json(snap, shown), detail.describe(snap, shown))


# A negative value would be taken for an option.
@goal.command(context_settings={"ignore_unknown_options": True})
@_id
@click.argument("value")
@click.option("--note", default="", metavar="TEXT", help="Where the number comes from.")
def report(call: Call, name: str, value: str, note: str) -> None:
    """Record a goal's value, as its owner, someone above it, or the founder.

    Put a value with a $ in single quotes, or the shell takes its first digit.

    Example:
      orgos goal report organisers 240 --as cmo
      orgos goal report revenue '$1,200'
    """
    with call.act() as tx:
        reported = tracking.report(tx, name, value, note)
        state = reported.state.replace("-", " ")
        words = f"{reported.id} is {state}: {wording.explanation(tx, reported)}."
        call.show(views.as_json(tx, reported), words)
