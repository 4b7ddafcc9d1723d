"""Committing the company's own files, and no others, in the name of the roles and runs that changed them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from orgos.core.schedule import jobs
from orgos.core.state.snapshot import JOURNAL, Snapshot
from orgos.features.sync import history
from orgos.features.sync.git import Git
from orgos.files import text
from orgos.files.errors import OrgosError
from orgos.files.folders import is_litter

# The journal speaks of these, so they travel with it even if they are staged or ignored.
_WITH_THE_JOURNAL = (f"{JOURNAL}/", "signals/", "company/tasks/", "company/decisions/", "company/sealed/")
_SECRETS_OR_REPOSITORY = re.compile(r"(?i)(^|/)\.env(\.[^/]*)?$|/$")  # git lists a nested one as a folder
_GENERATED = re.compile(r"(^|/)(__pycache__|node_modules|\.[^/]+)/")  # ignored for good reason

# The two letters of `git status --porcelain`: the first is for the index, and the second for the file.
_UNTRACKED = "??"
_IGNORED = "!!"
_BOTH_ADDED_OR_DELETED = ("AA", "DD")  # the two conflicts that have no `U`

_MANY_PATHS = 200
_MANY_IN_A_FOLDER = 20


class Committed(NamedTuple):
    paths: list[str]
    held: dict[str, str]  # the paths that were held back, with the reason for each


def commit_folders(git: Git, machine: str, folders: Sequence[str]) -> Committed:
    states = _file_states(git, folders)
    is_first = bool(states) and not git.find_commit("HEAD")
    paths = []
    litter = []
    held = {}
    for path, state in states.items():
        if state == _UNTRACKED and _stays_here(path):
            litter.append(path)
        elif reason := _reason_to_hold(git, path, state, is_first=is_first):
            held[path] = reason
        else:
            paths.append(path)
    if paths:
        excluded = [*held, *litter]
        _start_tracking(git, {path: states[path] for path in paths}, excluded)
        # A first commit has no HEAD to compare with, so its files are compared with the index.
        diff_command = ("diff-files",) if is_first else ("diff-index", "HEAD")
        lines = history.added_lines(git, *diff_command)
        message = history.commit_message(machine, lines, summary=text.count(len(paths), "file"))
        # `--only` leaves whatever the user has staged where it is.
        options = ("--quiet", "--only", "--no-verify", "--no-gpg-sign", "--allow-empty", "--message", message)
        _run_on_paths(git, _pathspecs(paths, excluded), "commit", *options)
    return Committed(paths=paths, held=held)


def unsynced_programs(snap: Snapshot, git: Git, folders: Sequence[str]) -> dict[str, str]:
    """Files outside `folders` that a command needs, and that the other machines lack as they are here."""
    programs = _programs_outside(snap, folders)
    if not programs:
        return {}
    changed = _file_states(git, _literally(programs))
    return dict.fromkeys(changed, "is named by a command, but not under sync_paths in company/company.yaml")


def _programs_outside(snap: Snapshot, folders: Sequence[str]) -> list[str]:
    commands = [runner.command for runner in snap.settings.runners.values() if runner]
    commands += [job.command for job in snap.memo(jobs.usable).values()]
    # A command may be a line of shell or a list of words, so whatever looks like a path is tried.
    words = {PurePosixPath(word) for word in re.findall(r"\w[\w./-]*", str(commands))}
    return [
        str(word)
        for word in sorted(words)
        if ".." not in word.parts and not any(map(word.is_relative_to, folders))
        if _is_file(snap.root / word)
    ]


def _is_file(path: Path) -> bool:
    with suppress(OSError):  # a word of a command may be too long to be a file's name
        return path.is_file()
    return False


def _file_states(git: Git, pathspecs: Sequence[str]) -> dict[str, str]:
    """git's two letters for each file that differs from the last commit."""
    options = ("--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignored")
    states = {}
    for row in git.fields("status", *options, "--", *pathspecs):
        state = row[:2]
        # `--porcelain` gives paths from the repository's top, wherever git is run.
        path = git.from_root(row[3:])
        rightly_ignored = state == _IGNORED and (_stays_here(path) or _GENERATED.search(path))
        if not rightly_ignored:
            states[path] = state
    return states


def _stays_here(path: str) -> bool:
    return bool(_SECRETS_OR_REPOSITORY.search(path)) or is_litter(path.rpartition("/")[2])


def _reason_to_hold(git: Git, path: str, state: str, *, is_first: bool) -> str:
    if "U" in state or state in _BOTH_ADDED_OR_DELETED:
        raise OrgosError("has a conflict that git left. Mend it; see: git status", path)
    must_travel = path.startswith(_WITH_THE_JOURNAL)
    if state == _IGNORED and not (must_travel and path.endswith((".md", ".jsonl"))):
        return "is ignored by git (see why with: git check-ignore -v)"
    is_staged = state[0] not in " ?"
    if is_staged and not must_travel and not is_first:  # half a company is no first commit
        return "is staged, so it is yours to commit"
    if path.endswith((".md", ".yaml")):
        with suppress(OrgosError):
            if text.conflict_line(text.read(git.root, path)):
                return "has conflict markers in it"
    return ""


def _start_tracking(git: Git, states: dict[str, str], excluded: list[str]) -> None:
    """`git commit --only` takes no file that the index has never heard of."""
    if ignored := [path for path, state in states.items() if state == _IGNORED]:
        _run_on_paths(git, _literally(ignored), "add", "--intent-to-add", "--force")
    if untracked := [path for path, state in states.items() if state == _UNTRACKED]:
        _run_on_paths(git, _pathspecs(untracked, excluded), "add", "--intent-to-add", "--ignore-removal")


def _pathspecs(paths: list[str], excluded: list[str]) -> list[str]:
    """git tries each pathspec on every file, so a long list becomes its folders, less what is excluded."""
    if len(paths) <= _MANY_PATHS:
        return _literally(paths)
    by_folder: dict[str, list[str]] = {}
    for path in paths:
        by_folder.setdefault(path.rpartition("/")[0], []).append(path)
    crowded = [folder for folder, inside in by_folder.items() if folder and len(inside) > _MANY_IN_A_FOLDER]
    single = [path for folder, inside in by_folder.items() if folder not in crowded for path in inside]
    return _literally([*crowded, *single]) + [f":(exclude,literal){path}" for path in excluded]


def _literally(paths: list[str]) -> list[str]:
    return [f":(literal){path}" for path in paths]


def _run_on_paths(git: Git, pathspecs: list[str], *words: str) -> None:
    # Through standard input, since a command line has a limit to its length.
    git.run(*words, "--pathspec-from-file=-", "--pathspec-file-nul", stdin="\0".join(pathspecs))
