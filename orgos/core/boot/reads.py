"""A role's slice of knowledge: the files that its `reads` patterns name."""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from orgos.core.boot.feature import BootFeature, Reads
from orgos.core.state.roles import Role
from orgos.core.state.snapshot import Snapshot
from orgos.files import folders
from orgos.files.errors import OrgosError, Problem

MAX_FILES = 20_000  # for each pattern
# Inboxes and the journal would hand a role what is another's, or has expired.
_WILDCARD = r"[*?\[]"
_PRIVATE = ("signals/", "company/journal/")


class Slice(NamedTuple):
    files: Reads
    problems: list[Problem]


def for_role(snap: Snapshot, role: Role) -> Slice:
    return expand(snap, role.header.reads, role.path, role.header.lines.get("reads"))


def expand(snap: Snapshot, patterns: Sequence[str], source: str, line: int | None = None) -> Slice:
    """The files that the patterns name. `source` and `line` are where those were written."""
    files: Reads = {}
    problems: list[Problem] = []
    if not patterns:
        return Slice(files, problems)
    # A feature's failure is not passed over here: the role would be given text that nobody has approved.
    features = snap.features.applicable(BootFeature)
    private = (*_PRIVATE, *(folder for feature in features for folder in feature.private_folders()))
    for written in patterns:
        try:
            pattern = _confined(snap, written)
        except OrgosError as error:
            problems.append(Problem(source, line, "error", f"reads: '{written}' {error.problem.message}"))
            continue
        # One more than the limit tells that it is passed, without walking the rest of a huge tree.
        paths = sorted(islice(_matches(snap, pattern, private), MAX_FILES + 1))
        if len(paths) > MAX_FILES:
            message = f"reads: '{written}' names over {MAX_FILES:,} files. Narrow it."
            problems.append(Problem(source, line, "error", message))
        elif not paths and not re.search(_WILDCARD, pattern):
            # A wildcard may rightly match nothing yet.
            message = f"reads: '{written}' names no file. Mend or remove it."
            problems.append(Problem(source, line, "warning", message))
        files |= dict.fromkeys(paths[:MAX_FILES])
    for feature in features:
        files = feature.choose_reads(snap, tuple(patterns), files)
    return Slice(files, problems)


def _confined(snap: Snapshot, written: str) -> str:
    """The pattern in its plain form. Raises if it leads outside the company and its vaults."""
    slashed = written.replace("\\", "/")
    pattern = os.path.normpath(os.path.expanduser(slashed))  # noqa: PTH111 - Path raises for an unknown user
    before_wildcards = re.split(_WILDCARD, pattern)[0]
    snap.docs.confine(before_wildcards)
    return pattern


def _matches(snap: Snapshot, pattern: str, private: tuple[str, ...]) -> Iterator[str]:
    spelled = pattern.split("/")
    for match in _glob(snap, pattern):
        path = os.path.relpath(snap.root / match, snap.root)
        # What the pattern spells out is meant, even a hidden folder. What a wildcard found may be litter.
        is_meant = all(name in spelled or folders.is_users(name) for name in match.split("/"))
        if is_meant and not path.startswith(private) and (snap.root / path).is_file():
            yield path


def _glob(snap: Snapshot, pattern: str) -> Iterator[str]:
    import glob  # here, since most roles name no files

    if (snap.root / pattern).is_file():
        return iter([pattern])  # its name may have brackets, and then does not match itself
    if (snap.root / pattern).is_dir():
        pattern = f"{glob.escape(pattern)}/**/*"
    return glob.iglob(pattern, root_dir=snap.root, recursive=True)  # noqa: PTH207 - it may be absolute
