"""Bringing another machine's commit into this clone. Call it under the company's lock, with all committed."""

from typing import Literal, NamedTuple

from orgos.core.state.snapshot import JOURNAL
from orgos.features.knowledge.folders import MEMORY
from orgos.features.sync import conflicts, history, settings
from orgos.features.sync.git import Git
from orgos.features.sync.merge import Merge
from orgos.files import text
from orgos.files.errors import OrgosError
from orgos.files.git import GitError

Deletions = Literal["ask", "accept", "restore"]  # what to do with a pull that deletes most of the company
_WRITTEN_BY_ORGOS = ("signals/", f"{JOURNAL}/", "company/briefs/", f"{MEMORY}/", "company/tasks/")
_SMALLEST_MASS_DELETION = 3  # files


class Pulled(NamedTuple):
    head: str
    paths: list[str]  # those that changed here
    copies: list[str]  # those that it made of conflicting files


class MassDeletionError(OrgosError):
    def __init__(self, paths: list[str], total: int) -> None:
        self.question = (
            f"the pull would delete {len(paths)} of the company's {total} files, such as {paths[0]}."
        )
        super().__init__(
            f"{self.question} Nothing was changed. To let it: orgos sync --deletions accept. "
            "To put them back on every machine: orgos sync --deletions restore"
        )


def bring_in(git: Git, machine: str, ours: str, theirs: str, deletions: Deletions) -> Pulled:
    base = _common_base(git, ours, theirs)
    if base == theirs:
        return Pulled(head=ours, paths=[], copies=[])
    merge = Merge(git, machine, base, ours, theirs)
    restored = _paths_to_restore(git, ours, merge, deletions)
    files = {path: blob for path, blob in merge.files.items() if path not in restored}
    # Putting files back takes a commit of our own, even where we had nothing new.
    if base == ours and not restored:
        head = theirs
    else:
        summary = f"put back {text.count(len(restored), 'file')}" if restored else "merge"
        head = git.build_commit([ours, theirs], files, history.commit_message(machine, [], summary))
    _fast_forward(git, head)
    # A copy that came with the pull was made by another machine.
    copies = [path for path in files if path.startswith(conflicts.FOLDER) and path not in merge.theirs]
    return Pulled(head=head, paths=list(files), copies=copies)


def _common_base(git: Git, ours: str, theirs: str) -> str:
    if ours == theirs:
        return ours
    if base := git.merge_base(ours, theirs):
        return base
    if git.list_files(theirs, "company"):
        raise OrgosError(
            "the remote has a company that shares no history with this one. Check its URL (git remote -v), "
            "or clone it and copy your files in."
        )
    # A host may start a new repository with a README, so both sides are merged from the empty tree.
    return git.run("hash-object", "-w", "-t", "tree", "--stdin")


def _fast_forward(git: Git, commit: str) -> None:
    """The only step that touches files. The merge is a commit by now, so git is never left in the middle of one."""
    try:
        git.run("merge", "--quiet", "--ff-only", "--no-autostash", "--no-overwrite-ignore", commit)
    except GitError as error:
        raise OrgosError(
            f"the pull would overwrite work here that is not committed, so it waits ({error})"
        ) from None


def _paths_to_restore(git: Git, ours: str, merge: Merge, deletions: Deletions) -> set[str]:
    """The paths to keep although they were deleted there. Raises where the founder has yet to choose."""
    lost = _lost_paths(merge)
    if len(lost) < _SMALLEST_MASS_DELETION or deletions == "accept":
        return set()
    everything = git.list_files(ours, *settings.FOLDERS)
    # Years of records would outnumber the loss of all that people wrote, so that is counted apart.
    written_by_people = [path for path in everything if not path.startswith(_WRITTEN_BY_ORGOS)]
    if not (_is_mostly_lost(everything, lost) or _is_mostly_lost(written_by_people, lost)):
        return set()
    if deletions == "ask":
        raise MassDeletionError([path for path in everything if path in lost], total=len(everything))
    return lost


def _lost_paths(merge: Merge) -> set[str]:
    """A file that was only moved is not lost."""
    arriving = {blob.id for blob in merge.files.values() if blob}
    deleted = {path for path, blob in merge.files.items() if blob is None}
    return {
        path
        for path, change in merge.theirs.items()
        if path in deleted and change.old and change.old.id not in arriving
    }


def _is_mostly_lost(paths: list[str], lost: set[str]) -> bool:
    return sum(path in lost for path in paths) * 2 > len(paths)
