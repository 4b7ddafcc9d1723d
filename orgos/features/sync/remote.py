"""The branch that the machines share, and their heartbeats.

A heartbeat is the name of a ref, `refs/orgos/beats/MACHINE/TIME`. Each replaces the one before, so it adds no commit
to the history and needs no forced push.
"""

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from orgos.features.sync.git import OR_NOT_FOUND, Git
from orgos.files.errors import OrgosError
from orgos.files.git import UNFINISHED, GitError

_BRANCHES = "refs/heads/"
_BEATS = "refs/orgos/beats/"
_SHARED = "refs/orgos/shared/"  # in this clone alone: its newest commit that the branch is known to have had
_DOT = "%"  # stands for a dot in a machine's name, since no ref may have `..` in it, or end in `.lock`


class OfflineError(OrgosError):
    """The remote did not answer."""


class RemoteState(NamedTuple):
    tip: str = ""  # "" where the branch has never been pushed
    beats: dict[str, list[int]] = {}  # by machine

    def newest_beat(self, machine: str) -> int:
        """0 for a machine that has none."""
        return max(self.beats.get(machine, ()), default=0)


class Remote:
    def __init__(self, git: Git) -> None:
        self.git = git
        self.branch = _current_branch(git)
        remotes = remote_names(git)
        tracked = git.config.get(f"branch.{self.branch}.remote", "")
        self._is_tracked = tracked in remotes
        self._ref = _BRANCHES + self.branch
        self._marked = ""  # the commit that is known to be under `_SHARED`
        if self._is_tracked:
            self.name = tracked
            self._ref = git.config.get(f"branch.{self.branch}.merge") or self._ref
        else:
            self.name = remotes[0] if len(remotes) == 1 else "origin"
        if self.name not in remotes:
            raise OrgosError("the repository has no remote to sync with. Run: git remote add origin URL")

    def fetch(self) -> RemoteState:
        """Ask what is there, and fetch it if it is new."""
        try:
            commits = self._list_refs()
            tip = commits.get(self._ref, "")
            if tip and not self.git.find_commit(tip):
                self.git.run("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", self.name, self._ref)
        except GitError as error:
            raise OfflineError(f"cannot reach {self.name} ({error})") from None
        branches = [ref.removeprefix(_BRANCHES) for ref in commits if ref.startswith(_BRANCHES)]
        if branches and not tip:
            # Pushing a second branch would split the company in two without anyone noticing.
            raise OrgosError(
                f"{self.name} has the branch {branches[0]}, and this clone is on {self.branch}. Switch to the "
                f"company's branch, or share this one with: git push -u {self.name} {self.branch}"
            )
        return RemoteState(tip=tip, beats=_beats_by_machine(commits))

    def push(self, commit: str, seen: RemoteState) -> bool:
        """False if another machine pushed since `seen`."""
        try:
            self.git.run("push", "--quiet", "--no-follow-tags", self.name, f"{commit}:{self._ref}")
        except GitError as error:
            # A lost race and a refusal fail alike. Only in a race has the branch moved.
            tip = self.fetch().tip
            if tip == seen.tip:
                raise OrgosError(f"{self.name} refused the push ({error})") from None
            # The push may have landed with only its answer lost.
            return bool(tip) and self.git.merge_base(commit, tip) == commit
        if not self._is_tracked:
            # What `git push -u` would set, which it cannot for a push of a bare commit id.
            self.git.run("config", f"branch.{self.branch}.remote", self.name)
            self.git.run("config", f"branch.{self.branch}.merge", self._ref)
            self._is_tracked = True
        return True

    def note_shared(self) -> str:
        """Remember and return this clone's newest commit that the remote has had, or "". Call it before a fetch.

        git's own record of the remote's branch is not enough: any fetch replaces it, even after a forced push.
        """
        self._marked = self.git.find_commit(_SHARED + self.branch)
        tracking = f"refs/remotes/{self.name}/{self._ref.removeprefix(_BRANCHES)}"
        known = {self._marked, self.git.find_commit(tracking)} - {""}
        if not known or not self.git.find_commit("HEAD"):
            return ""
        shared = self.git.run("merge-base", "HEAD", *sorted(known), ok=OR_NOT_FOUND)
        if shared:
            self.mark_shared(shared)
        return shared

    def mark_shared(self, commit: str) -> None:
        if commit != self._marked:
            self.git.run("update-ref", _SHARED + self.branch, commit)
            self._marked = commit

    def refuse_if_rewritten(self, shared: str, tip: str) -> None:
        """A merge would bring back the commits that somebody has removed from the remote."""
        if shared and tip not in ("", shared) and self.git.merge_base(shared, tip) != shared:
            raise OrgosError(
                f"the history of {self.branch} on {self.name} was rewritten, and a sync would undo that. Nothing "
                "was pulled or pushed. To follow it, and keep this machine's newer work: "
                "git pull --rebase --autostash. To undo it: git pull --no-rebase && git push"
            )

    def replace_heartbeat(self, machine: str, beat: int, commit: str, seen: RemoteState) -> None:
        folder = _BEATS + machine.replace(".", _DOT)
        creation = f"{commit}:{folder}/{beat}"
        deletions = [f":{folder}/{old}" for old in seen.beats.get(machine, ()) if old != beat]
        with suppress(GitError):  # the others will say that this machine is silent
            self.git.run(
                "push", "--quiet", "--no-verify", "--no-follow-tags", self.name, creation, *deletions
            )

    def _list_refs(self) -> dict[str, str]:
        """The commit of each branch and heartbeat."""
        listing = self.git.run("ls-remote", "--refs", self.name, f"{_BRANCHES}*", f"{_BEATS}*")
        rows = (line.split() for line in listing.splitlines())
        return {ref: commit for commit, ref, *_ in rows}


def remote_names(git: Git) -> list[str]:
    return [match[1] for key in git.config if (match := re.fullmatch(r"remote\.(.+)\.url", key))]


def _current_branch(git: Git) -> str:
    if any((git.folder / name).exists() for name in UNFINISHED):
        raise OrgosError("git is in the middle of a merge or rebase. Finish or abort it; see: git status")
    branch = git.run("symbolic-ref", "--quiet", "HEAD", ok=OR_NOT_FOUND).removeprefix(_BRANCHES)
    if not branch:
        raise OrgosError("git is on no branch. Go back to the company's, as in: git switch main")
    return branch


def _beats_by_machine(refs: Iterable[str]) -> dict[str, list[int]]:
    beats: dict[str, list[int]] = {}
    for ref in refs:
        if match := re.fullmatch(rf"{_BEATS}(?P<machine>[^/]+)/(?P<time>\d{{1,12}})", ref):
            beats.setdefault(match["machine"].replace(_DOT, "."), []).append(int(match["time"]))
    return beats
