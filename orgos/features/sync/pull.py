"""Bringing another machine's commit into this clone. Call it under the company's lock, with all committed."""

from collections.abc import Mapping
from typing import Literal

from orgos.core.state.snapshot import JOURNAL
from orgos.features.knowledge.folders import MEMORY
from orgos.features.sync import commits, settings
from orgos.features.sync.git import Blob, Change, Git
from orgos.features.sync.merge import CONFLICTS, Merge
from orgos.files import text
from orgos.files.errors import OrgosError
from orgos.files.git import GitError

Deletions = Literal["ask", "accept", "restore"]
_RECORDS = ("signals/", f"{JOURNAL}/", "company/briefs/", f"{MEMORY}/", "company/tasks/")


class MassDeletion(OrgosError):
    def __init__(self, paths: list[str], total: int) -> None:
        self.question = (
            f"the pull would delete {len(paths)} of the company's {total} files, such as {paths[0]}."
        )
        super().__init__(
            f"{self.question} Nothing was changed. To let it: orgos sync --deletions accept. "
            "To put them back on every machine: orgos sync --deletions restore"
        )


def bring_in(
    git: Git, machine: str, ours: str, theirs: str, deletions: Deletions
) -> tuple[str, list[str], list[str]]:
    """The new head, the paths that changed here, and the copies made of conflicting files."""
    base = ours if ours == theirs else git.run("merge-base", ours, theirs, ok=(0, 1))
    if base == theirs:
        return ours, [], []
    if not base and git.files(theirs, "company"):
        raise OrgosError(
            "the remote has a company that shares no history with this one. Check its URL (git remote -v), "
            "or clone it and copy your files in."
        )
    merge = Merge(git, machine, base or git.run("hash-object", "-w", "-t", "tree", "--stdin"), ours, theirs)
    restored = _guard(git, ours, merge.files, merge.theirs, deletions)
    files = {path: blob for path, blob in merge.files.items() if path not in restored}
    what = f"put back {text.count(len(restored), 'file')}" if restored else "merge"
    forward = base == ours and not restored
    head = theirs if forward else git.build([ours, theirs], files, commits.message(machine, [], what))
    try:
        git.run("merge", "--quiet", "--ff-only", "--no-autostash", "--no-overwrite-ignore", head)
    except GitError as error:
        raise OrgosError(
            f"the pull would overwrite work here that is not committed, so it waits ({error})"
        ) from None
    return (
        head,
        list(files),
        [path for path in files if path.startswith(CONFLICTS) and path not in merge.theirs],
    )


def _guard(
    git: Git, ours: str, files: Mapping[str, Blob | None], theirs: Mapping[str, Change], deletions: Deletions
) -> set[str]:
    """The paths to keep although they were deleted there. A file that was only moved is not lost."""
    arriving = {blob.id for blob in files.values() if blob}
    lost = {
        path
        for path, (old, _) in theirs.items()
        if old and files.get(path, old) is None and old.id not in arriving
    }
    if len(lost) < 3 or deletions == "accept":
        return set()
    everything = git.files(ours, *settings.FOLDERS)
    # Years of records would outnumber the loss of all that people wrote, so that is counted apart.
    for paths in (everything, [path for path in everything if not path.startswith(_RECORDS)]):
        if len(gone := [path for path in paths if path in lost]) * 2 > len(paths):
            if deletions == "ask":
                raise MassDeletion([path for path in everything if path in lost] or gone, len(everything))
            return lost
    return set()
