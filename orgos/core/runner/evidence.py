"""A job's `expects`, as it is written. Every brief checks it, and `expects.py` enforces it."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, NamedTuple

from orgos.core.schedule import jobs
from orgos.core.state.snapshot import Snapshot
from orgos.files.errors import Problem, unknown
from orgos.files.folders import is_litter, original_of
from orgos.files.records import Also, Argv, Spelled
from orgos.files.stored import unwrap


class Evidence(NamedTuple):
    files: tuple[str, ...] = ()
    command: tuple[str, ...] = ()
    since: int | None = None  # for a slot's later runs: when its first began, by the file system's clock


def _parse_evidence(written: object) -> Evidence:
    if not isinstance(written, dict):
        return Evidence(files=_parse_patterns(written))
    keys = {key.casefold(): value for key, value in written.items()}
    if unknown_keys := keys.keys() - {"file", "files", "command"}:
        raise ValueError(unknown("key", unknown_keys.pop(), ("file", "command")))
    files = _parse_patterns(keys.get("file") or keys.get("files"))
    if not keys.get("command"):
        return Evidence(files=files)
    # Read as any other `command:` is, which may be a list or one line.
    _, (as_argv,) = unwrap(Argv)
    return Evidence(files=files, command=as_argv.convert(keys["command"]))


def _parse_patterns(written: object) -> tuple[str, ...]:
    if not written:
        return ()
    patterns = [written] if isinstance(written, str) else written
    if not isinstance(patterns, list) or not all(map(_is_pattern, patterns)):
        raise ValueError("does not name files. Write {file: reports/*.md} or {command: [make, test]}.")
    return tuple(patterns)


def _is_pattern(word: object) -> bool:
    """A word that starts with a dash is an option: the list was meant as a command."""
    return isinstance(word, str) and word != "" and not word.startswith("-")


Expects = Annotated[Evidence | None, Spelled(_parse_evidence, shaped=True), Also("expect")]


class JobKeys(NamedTuple):
    expects: Expects = None


class ScheduleKeys(NamedTuple):
    """Read apart from the jobs, so that a mistake in `expects` fails a job's runs and does not hide the job."""

    jobs: dict[str, JobKeys | None] = {}


def problems(snap: Snapshot) -> Iterable[Problem]:
    return snap.docs.file(jobs.PATH, ScheduleKeys).problems


def matching(pattern: str, folder: Path) -> set[str]:
    """The paths, from `folder`, that a pattern may stand for. Not all of them exist."""
    import glob

    expanded = os.path.expanduser(pattern)  # noqa: PTH111 - Path raises for an unknown user
    matches = glob.iglob(expanded, root_dir=folder, recursive=True)  # noqa: PTH207 - it may be absolute
    # An editor's backup, or a syncing service's copy of old work, is no evidence of new work.
    found = (match for match in matches if not _is_stray(Path(match).name))
    # A file's own name may have brackets, and then does not match itself.
    return {expanded, *found}


def _is_stray(name: str) -> bool:
    return is_litter(name) or bool(original_of(name))
