"""What works in a Mac's terminal, and can be out of reach of cron and launchd."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

from orgos.core.state.snapshot import Snapshot
from orgos.files import paths

# macOS lets a program into these only with the user's consent, which the terminal has and a background job lacks.
_GUARDED = ("~/Documents", "~/Desktop", "~/Downloads", "~/Library/Mobile Documents", "~/Library/CloudStorage")
_OTHER_DISKS = "/Volumes"
# With any of these, Claude Code needs no login from the Keychain.
_CLAUDE_LOGINS = (
    "CLAUDE_CODE_OAUTH_TOKEN",
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_AUTH_TOKEN",
    "CLAUDE_CODE_USE_BEDROCK",
    "CLAUDE_CODE_USE_VERTEX",
)
_KEYCHAIN = (
    "Claude Code keeps its login in the Keychain, which cron cannot open, and launchd not always. "
    "Run `claude setup-token`, and give the scheduler the result as CLAUDE_CODE_OAUTH_TOKEN. "
    "See 'On a Mac' in docs/operations.md."
)


def is_mac() -> bool:
    return sys.platform == "darwin"


def warnings(snap: Snapshot) -> Iterator[str]:
    if not is_mac():
        return
    for guarded, names in _by_guarded_folder(snap).items():
        yield (
            f"macOS can keep cron and launchd out of {guarded}, which holds {', '.join(names)}. "
            "Use a folder such as ~/orgos, or give Full Disk Access (System Settings, Privacy & Security) "
            f"to /usr/sbin/cron or, under launchd, to {os.path.realpath(sys.executable)}."
        )
    uses_claude = any(runner and runner.kind == "claude" for runner in snap.settings.runners.values())
    if uses_claude and not any(os.environ.get(name) for name in _CLAUDE_LOGINS):
        yield _KEYCHAIN


def _by_guarded_folder(snap: Snapshot) -> dict[str, list[str]]:
    """The names of what the scheduler must read, under the guarded folder that holds each."""
    found: dict[str, list[str]] = {}
    for name, place in _needed_places(snap):
        for guarded in (*_GUARDED, _OTHER_DISKS):
            if _lies_in(place, paths.expand_home(guarded)):
                found.setdefault(guarded, []).append(name)
    return found


def _needed_places(snap: Snapshot) -> Iterator[tuple[str, Path]]:
    yield "the company", snap.root
    yield "this install of orgos", Path(sys.prefix)
    for name, vault in snap.vaults.items():
        yield f"the vault {name}", vault
    for role in snap.team.roles.values():
        workdir = snap.root / paths.expand_home(role.header.workdir)
        if not _lies_in(workdir, snap.root):
            yield f"the workdir of {role.id}", workdir


def _lies_in(place: Path, folder: Path) -> bool:
    """Where the links lead, and in any case of letters, as on a Mac's disk."""
    real_place = Path(os.path.realpath(place).casefold())
    return real_place.is_relative_to(os.path.realpath(folder).casefold())
