"""`--goal`, which tasks and signals share."""

import click

from orgos.core.state.snapshot import Snapshot

goal_option = click.option("--goal", metavar="ID", help="The goal that it serves.")


def goal_id(snap: Snapshot, typed: str | None) -> str | None:
    """The id of the goal that was typed. An option that is absent or empty stays so."""
    if not typed:
        return typed
    from orgos.features.goals import standing

    return standing.find(snap, typed).id
