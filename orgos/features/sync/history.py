"""Between git's history and the journal: the lines that a diff adds, and the commit message that credits them."""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress

from orgos.core.state.snapshot import JOURNAL
from orgos.core.state.transaction import HOUSEKEEPER
from orgos.features.sync.git import Git
from orgos.files import text, times
from orgos.files.events import Line

_ROLES_IN_SUBJECT = 3
_TRAILERS_OF_A_KIND = 100


def added_lines(git: Git, *diff_command: str) -> list[Line]:
    """The lines that a diff adds to the journal, in the journal's order."""
    patch = git.run(*diff_command, "--patch", "--unified=0", "--text", "--no-renames", "--", JOURNAL)
    lines = []
    for row in patch.split("\n"):
        if row.startswith("+{"):
            with suppress(ValueError, TypeError, KeyError, RecursionError):  # `orgos check` names such a line
                lines.append(_parse_line(row.removeprefix("+")))
    return in_order(lines)


def in_order(lines: Iterable[Line]) -> list[Line]:
    """The journal's own order, which is the same on every clone, since no clock has a part in it."""
    return sorted(lines, key=lambda line: (line.n, line.id))


def commit_message(machine: str, lines: Sequence[Line], summary: str) -> str:
    """It names the roles and runs of these lines, so that `git log` says who changed what."""
    roles = [name for name in _distinct_values(lines, "actor", "role") if name != HOUSEKEEPER]
    runs = _distinct_values(lines, "run")

    authors = ", ".join(roles[:_ROLES_IN_SUBJECT]) or HOUSEKEEPER
    if len(roles) > _ROLES_IN_SUBJECT:
        authors += f" and {len(roles) - _ROLES_IN_SUBJECT} more"
    place = f"{machine}, run {runs[0]}" if len(runs) == 1 else machine

    trailers = [f"Orgos-Role: {role}\n" for role in roles[:_TRAILERS_OF_A_KIND]]
    trailers += [f"Orgos-Run: {run}\n" for run in runs[:_TRAILERS_OF_A_KIND]]
    trailers.append(f"Orgos-Machine: {machine}\n")
    return f"{authors} on {place}: {summary}\n\n" + "".join(trailers)


def _parse_line(written: str) -> Line:
    data = json.loads(written)
    at = times.from_iso(data["at"])
    return Line(n=int(data["n"]), id=str(data["id"]), at=at, name=str(data["event"]), data=data)


def _distinct_values(lines: Sequence[Line], *keys: str) -> list[str]:
    values = (line.data.get(key) for line in lines for key in keys)
    return list(dict.fromkeys(text.one_line(str(value), limit=60) for value in values if value))
