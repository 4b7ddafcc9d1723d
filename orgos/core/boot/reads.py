"""A role's slice of knowledge: the files that its `reads` patterns name."""

import glob
import os
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from orgos.core.boot.feature import BootFeature
from orgos.core.state.snapshot import Snapshot
from orgos.files.errors import OrgosError, Problem

LIMIT = 20_000
# Inboxes and the journal would hand a role what is another's, or has expired.
_PRIVATE = ("signals/", "company/journal/")


class Slice(NamedTuple):
    files: dict[str, str | None]  # by path: the text to serve, or None for the file as it is
    problems: list[Problem]


def expand(snap: Snapshot, patterns: Iterable[str], source: str, line: int | None = None) -> Slice:
    """`source` and `line` are where the patterns were written."""
    files: dict[str, str | None] = {}
    problems: list[Problem] = []
    for written in patterns:
        pattern = os.path.normpath(os.path.expanduser(written.replace("\\", "/")))
        try:
            snap.docs.confine(re.split(r"[*?\[]", pattern)[0])
        except OrgosError as error:
            problems.append(Problem(source, line, "error", f"reads: '{written}' {error.problem.message}"))
            continue
        found = sorted(islice(_matches(snap, pattern), LIMIT + 1))
        if len(found) > LIMIT:
            problems.append(
                Problem(source, line, "error", f"reads: '{written}' names over {LIMIT:,} files. Narrow it.")
            )
        elif not found and not glob.has_magic(pattern):
            problems.append(
                Problem(source, line, "warning", f"reads: '{written}' names no file. Mend or remove it.")
            )
        files |= dict.fromkeys(found[:LIMIT])
    # A failure is not passed over here: the role would be given text that nobody has approved.
    for feature in snap.features.applicable(BootFeature) if patterns else ():
        files = feature.choose_reads(snap, tuple(patterns), files)
    return Slice(files, problems)


def _matches(snap: Snapshot, pattern: str) -> Iterator[str]:
    if (snap.root / pattern).is_dir():
        pattern = f"{glob.escape(pattern)}/**/*"
    private = (
        *_PRIVATE,
        *(
            folder
            for feature in snap.features.applicable(BootFeature)
            for folder in feature.private_folders()
        ),
    )
    literal = (snap.root / pattern).is_file()
    for match in [pattern] if literal else glob.iglob(pattern, root_dir=snap.root, recursive=True):
        path = os.path.relpath(snap.root / match, snap.root)
        if not path.startswith(private) and not path.endswith("~") and (snap.root / path).is_file():
            yield path
