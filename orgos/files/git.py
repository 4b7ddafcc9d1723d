"""The one way in which orgos runs the git program."""

import os
import re
import signal
import subprocess
from collections.abc import Container, Mapping
from contextlib import suppress
from pathlib import Path

from orgos.files import text
from orgos.files.errors import OrgosError

TIMEOUT = 120  # seconds
LEAST_VERSION = (2, 31)  # the first with `rev-parse --path-format`
# What lies in git's folder while a merge or the like is under way.
UNFINISHED = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply")
# A git hook that calls orgos has these set, and they would redirect every command.
_HOOK_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_LITERAL_PATHSPECS")
# No prompt for a password, no lock on the index for a mere `git status`, and messages in English.
_OWN_VARIABLES = {"GIT_TERMINAL_PROMPT": "0", "GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C"}


class GitError(OrgosError):
    """git's own complaint."""


def raw(
    folder: Path,
    *words: str,
    stdin: bytes = b"",
    env: Mapping[str, str] | None = None,
    ok: Container[int] = (0,),
) -> bytes:
    """Run git in `folder` and give its output. Raises GitError unless its exit code is among `ok`."""
    verb = next(word for word in words if not word.startswith("-"))
    with _start(folder, words, env or {}) as child:
        try:
            out, err = child.communicate(stdin, TIMEOUT)
        except subprocess.TimeoutExpired:
            with suppress(ProcessLookupError):
                os.killpg(child.pid, signal.SIGTERM)
            raise GitError(f"git {verb} did not finish in {TIMEOUT} s.") from None
    if child.returncode not in ok:
        said = (err or out).decode(errors="replace")
        # Without git's hints, and without what a URL has before its @, which may be a token.
        complaint = re.sub(r"(?m)^hint:.*|(?<=://)[^/\s]*@", "", said)
        # Only now is the version asked for, so that a git which works costs no second process.
        too_old = "" if verb == "version" else why_too_old()
        raise GitError(f"git {verb}: {text.one_line(complaint, limit=400)} {too_old}".strip())
    return out


def why_too_old() -> str:
    """A sentence if the git on PATH is older than orgos needs, or else ""."""
    try:
        found = re.search(r"(\d+)\.(\d+)", git(Path("/"), "version"))
    except OrgosError:
        return ""  # whatever needs git says that it is missing
    if not found or (int(found[1]), int(found[2])) >= LEAST_VERSION:
        return ""
    least = ".".join(map(str, LEAST_VERSION))
    return f"orgos needs git {least} or later, and this is {found[0]}. Upgrade it."


def git(folder: Path, *words: str, stdin: str = "", env: Mapping[str, str] | None = None) -> str:
    """As `raw`, with text, in which bytes that are not UTF-8 survive the round trip."""
    return os.fsdecode(raw(folder, *words, stdin=os.fsencode(stdin), env=env))


def _start(folder: Path, words: tuple[str, ...], env: Mapping[str, str]) -> subprocess.Popen[bytes]:
    inherited = {name: value for name, value in os.environ.items() if name not in _HOOK_VARIABLES}
    try:
        return subprocess.Popen(
            ["git", "-C", folder, *words],
            env={**inherited, **_OWN_VARIABLES, **env},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            # So it asks nothing on the terminal, and finishes even if orgos is killed.
            start_new_session=True,
        )
    except FileNotFoundError:
        raise OrgosError("this needs the git program. Install it, or put it on PATH.") from None
