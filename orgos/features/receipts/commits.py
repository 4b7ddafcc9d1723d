"""The commits that appeared in a user's repository during a run. It is only ever read."""

from pathlib import Path

from orgos.files import git
from orgos.files.stored import Stored

MAX_LISTED = 50


class Commit(Stored):
    id: str
    subject: str
    files: tuple[str, ...] = ()  # from the top of its repository


def tips(repository: Path) -> tuple[str, ...]:
    """The commits that HEAD and the branches are at."""
    try:
        return tuple(sorted(set(git.git(repository, "show-ref", "--head", "--heads", "--hash").split())))
    except git.GitError:
        return ()  # it has no commit yet, or the run has removed it


def since(repository: Path, old_tips: tuple[str, ...]) -> tuple[Commit, ...]:
    """Newest first, on any branch."""
    new_tips = set(tips(repository)) - set(old_tips)
    if not new_tips:
        return ()
    revisions = [*new_tips, *(f"^{tip}" for tip in old_tips)]
    # Each entry is \x01, its id and subject, and its files, with NULs between them.
    options = (f"--max-count={MAX_LISTED}", "--format=%x01%H %s", "--name-only", "-z", "--no-show-signature")
    try:
        log = git.git(repository, "log", *options, "--ignore-missing", "--stdin", stdin="\n".join(revisions))
    except git.GitError:
        return ()
    return tuple(map(_parse, log.split("\x01")[1:]))


def _parse(entry: str) -> Commit:
    heading, *files = entry.split("\0")
    commit_id, _, subject = heading.partition(" ")
    names = (file.removeprefix("\n") for file in files)
    return Commit(id=commit_id, subject=subject, files=tuple(filter(None, names)))
