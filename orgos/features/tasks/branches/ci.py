"""Running `ci.command` on a clean checkout of one commit. No lock of the company's is held meanwhile."""

import os
import shlex
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Event
from typing import BinaryIO, NamedTuple

from orgos.core.runner import launch, logs, process, secrets, supervisor
from orgos.core.state.snapshot import Snapshot
from orgos.features.tasks.builds import COMMIT_IN_ID, Build, short
from orgos.features.tasks.workflow import Ci
from orgos.files import text, write
from orgos.files.errors import OrgosError
from orgos.files.git import git

FOLDER = "branches/ci"  # in `.orgos/`, with the last check's log
_CHECKOUT_NOTE = "checkout"  # names the temporary folder for as long as that is there
_PREFIX = "orgos-ci-"
_LINES_SHOWN = 40
_CHARACTERS_SHOWN = 3000
# A git hook that calls orgos has these set, and they would send the check's own git to another repository.
_GIT_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")


class Check(NamedTuple):
    ci: Ci
    env: Mapping[str, str]

    def build_id(self, commit: str) -> str:
        """The same commit and command make the same build, which QA is not sent twice."""
        return f"{commit[:COMMIT_IN_ID]} {text.digest(shlex.join(self.ci.command))}"

    def run(
        self, repository: Path, commit: str, *, folder: Path, lock: BinaryIO, stop: Event
    ) -> Build | None:
        """None if it was interrupted, which says nothing of the commit."""
        supervisor.end_orphan(str(folder), gently=False)  # the check of a scheduler that was killed
        write.replace(folder / "log", "")
        with _clean_checkout(repository, commit, folder) as checkout:
            program = process.Program(
                argv=self.ci.command, cwd=checkout, env=self.env, timeout=self.ci.timeout
            )
            ended = process.run(program, folder=folder, lock=lock, stop=stop)
        result = process.result_of(ended, self.ci.timeout)
        if result.outcome == "interrupted":
            return None
        subject = f"`{shlex.join(self.ci.command)}` on {short(commit)}"
        if result.outcome == "ok":
            return Build(outcome="ci_passed", id=self.build_id(commit), note=f"{subject} passed.")
        how = f"was {result.reason}" if result.outcome == "timeout" else f"exited with {ended.code}"
        log = _end_of_log(folder, checkout)
        ending = f"The end of its log:\n{log}" if log else "It printed nothing."
        return Build(outcome="ci_failed", id=self.build_id(commit), note=f"{subject} {how}. {ending}")


def prepare(snap: Snapshot, ci: Ci) -> Check:
    """It runs what an agent wrote, so it gets neither the company nor any secret that is kept from some role."""
    hidden = {*secrets.of_features(snap), *secrets.of_roles(snap), *_GIT_VARIABLES}
    env = {name: value for name, value in os.environ.items() if name not in hidden}
    env = {name: value for name, value in env.items() if not name.startswith("ORGOS_")}
    return Check(ci=ci, env={**env, "PATH": launch.search_path(), "CI": "true"})


@contextmanager
def _clean_checkout(repository: Path, commit: str, folder: Path) -> Iterator[Path]:
    """A clone, so that the check changes nothing in the repository, and outside it, so that it finds nothing there."""
    _remove_checkout(folder)  # that a killed scheduler left
    checkout = Path(tempfile.mkdtemp(prefix=_PREFIX)).resolve()
    write.replace(folder / _CHECKOUT_NOTE, str(checkout))
    try:
        git(checkout, "clone", "--quiet", "--shared", "--no-checkout", str(repository), ".")
        git(checkout, "checkout", "--quiet", "--detach", commit)
        yield checkout
    finally:
        _remove_checkout(folder)


def _remove_checkout(folder: Path) -> None:
    with suppress(OrgosError):
        checkout = Path(text.read(folder, _CHECKOUT_NOTE))
        if checkout.name.startswith(_PREFIX):
            shutil.rmtree(checkout, ignore_errors=True)
        (folder / _CHECKOUT_NOTE).unlink()


def _end_of_log(folder: Path, checkout: Path) -> str:
    log = (logs.read_log(folder) or "").replace(f"{checkout}/", "")
    lines = log.strip().splitlines()[-_LINES_SHOWN:]
    return text.printable("\n".join(lines))[-_CHARACTERS_SHOWN:]
