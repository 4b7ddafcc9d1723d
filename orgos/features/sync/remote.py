"""The branch that the machines share, and their heartbeats.

A heartbeat is the name of a ref, `refs/orgos/beats/MACHINE/TIME`. Each replaces the one before, so it adds no commit
to the history and needs no forced push.
"""

import re
from contextlib import suppress
from typing import NamedTuple

from orgos.features.sync.git import Git
from orgos.files.errors import OrgosError
from orgos.files.git import UNFINISHED, GitError

_BEATS = "refs/orgos/beats"


class Offline(OrgosError):
    """The remote did not answer."""


class View(NamedTuple):
    tip: str  # "" where the branch has never been pushed
    beats: dict[str, list[int]]  # by machine, oldest first


class Remote:
    def __init__(self, git: Git) -> None:
        self.git = git
        if any((git.folder / name).exists() for name in UNFINISHED):
            raise OrgosError("git is in the middle of a merge or rebase. Finish or abort it; see: git status")
        self.branch = git.run("symbolic-ref", "--quiet", "HEAD", ok=(0, 1)).removeprefix("refs/heads/")
        if not self.branch:
            raise OrgosError("git is on no branch. Go back to the company's, as in: git switch main")
        known = names(git)
        tracked = git.config.get(f"branch.{self.branch}.remote", "")
        self._tracking = tracked in known
        self.name = tracked if self._tracking else known[0] if len(known) == 1 else "origin"
        if self.name not in known:
            raise OrgosError("the repository has no remote to sync with. Run: git remote add origin URL")
        upstream = git.config.get(f"branch.{self.branch}.merge") if self._tracking else None
        self._ref = upstream or f"refs/heads/{self.branch}"

    def look(self) -> View:
        """Ask what is there, and fetch it if it is new."""
        try:
            listed = self.git.run("ls-remote", "--refs", self.name, "refs/heads/*", f"{_BEATS}/*")
            refs = {line.split()[1]: line.split()[0] for line in listed.splitlines()}
            tip = refs.get(self._ref, "")
            if tip and not self.git.commit(tip):
                self.git.run("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", self.name, self._ref)
        except GitError as error:
            raise Offline(f"cannot reach {self.name} ({error})") from None
        if not tip and (others := [ref for ref in refs if ref.startswith("refs/heads/")]):
            other = others[0].removeprefix("refs/heads/")
            raise OrgosError(
                f"{self.name} has the branch {other}, and this clone is on {self.branch}. Switch to the company's "
                f"branch, or share this one with: git push -u {self.name} {self.branch}"
            )
        beats: dict[str, list[int]] = {}
        for found in filter(None, (re.fullmatch(rf"{_BEATS}/([^/]+)/(\d{{1,12}})", ref) for ref in refs)):
            beats.setdefault(found[1].replace("%", "."), []).append(int(found[2]))
        return View(tip, {machine: sorted(stamps) for machine, stamps in beats.items()})

    def push(self, commit: str, seen: View) -> bool:
        """False if another machine pushed since `seen`."""
        try:
            self.git.run("push", "--quiet", "--no-follow-tags", self.name, f"{commit}:{self._ref}")
        except GitError as error:
            tip = self.look().tip
            if tip == seen.tip:
                raise OrgosError(f"{self.name} refused the push ({error})") from None
            # The push may have landed with only its answer lost.
            return bool(tip) and self.git.run("merge-base", commit, tip, ok=(0, 1)) == commit
        if not self._tracking:
            self.git.run("config", f"branch.{self.branch}.remote", self.name)
            self.git.run("config", f"branch.{self.branch}.merge", self._ref)
            self._tracking = True
        return True

    def beat(self, machine: str, stamp: int | None, commit: str, seen: View) -> None:
        """Replace a machine's heartbeat, or with no stamp remove it."""
        folder = f"{_BEATS}/{machine.replace('.', '%')}"  # no ref may have `..` in it, or end in `.lock`
        old = [f":{folder}/{beat}" for beat in seen.beats.get(machine, ()) if beat != stamp]
        if specs := ([f"{commit}:{folder}/{stamp}"] if stamp is not None else []) + old:
            with suppress(GitError):  # the others will say that this machine is silent
                self.git.run("push", "--quiet", "--no-verify", "--no-follow-tags", self.name, *specs)


def names(git: Git) -> list[str]:
    return [found[1] for key in git.config if (found := re.fullmatch(r"remote\.(.+)\.url", key))]
