"""`github:` in company.yaml. Without it nothing is asked of GitHub."""

import re
from collections.abc import Iterator
from typing import Annotated, Any, NamedTuple

from orgos.core.state.snapshot import Snapshot
from orgos.features.tasks import task_files
from orgos.features.tasks.board import Board, Task, usable_board
from orgos.files import header
from orgos.files.errors import Problem
from orgos.files.records import Also, Spelled

_USUAL_TOKEN = "GITHUB_TOKEN"
_AGENTS_TOKENS = (_USUAL_TOKEN, "GH_TOKEN")  # agents open their pull requests with these
_REPO = r"(?:https?://[^/@]+/|git@[^:]+:)?(?P<name>\w[\w.-]*/\.?\w[\w.-]*?)(?:\.git)?/?"
# The token travels with each request, so plain HTTP is only for this machine.
_ADDRESS = r"(https://[\w.-]+|http://(localhost|127\.0\.0\.1|\[::1\]))(:\d{1,5})?(/[\w./-]*)?"


def _parse_repo(written: str) -> str:
    match = re.fullmatch(_REPO, written)
    if not match:
        raise ValueError("is not a repository. Write it like acme/calendar.")
    return match["name"]


def _parse_variable(written: str) -> str:
    # The value is never repeated: it may be a token, pasted here by mistake.
    looks_like_token = re.match("gh[a-z]_|github_pat_", written)
    if looks_like_token or not re.fullmatch(r"\$?[A-Za-z_]\w*", written):
        raise ValueError(
            f"is not a variable's name. Keep the token in the environment, and write {_USUAL_TOKEN}."
        )
    return written.removeprefix("$")


def _parse_address(written: str) -> str:
    if not re.fullmatch(_ADDRESS, written):
        raise ValueError("is not an https address. Write it like https://github.example.com/api/v3.")
    return written.rstrip("/")


class Settings(NamedTuple):
    repo: Annotated[tuple[Annotated[str, Spelled(_parse_repo)], ...], Also("repos", "repository")]
    token_env: Annotated[str, Spelled(_parse_variable)] = _USUAL_TOKEN
    api: Annotated[str, Spelled(_parse_address), Also("api_url", "base_url")] = "https://api.github.com"

    def validate(self) -> None:
        if not self.repo:
            raise ValueError("names no repository. Write 'repo: owner/name'.")

    def locate_pull(self, task: Task) -> tuple[str, int] | None:
        """A task's repository and number. None for another repository, whose green build would prove nothing."""
        named, number = task_files.parse_pull_request(task.header.pr)
        for repo in self.repo:
            # A bare number means the first repository.
            if named.casefold() in ("", repo.casefold()):
                return repo, number
        return None


class Keys(NamedTuple):
    github: Settings | None = None


class _UncheckedKeys(NamedTuple):
    """`github:` as written, so that the token's name can be found beside a mistake in another key."""

    github: Any = None


def load(snap: Snapshot) -> Settings | None:
    """None where `github:` is absent, or has a mistake."""
    keys = snap.config(Keys).record
    return keys.github if keys else None


def watched_tasks(board: Board) -> list[Task]:
    """The open tasks that have a pull request, by id."""
    return sorted(task for task in board.open_tasks() if task.header.pr)


def secrets(snap: Snapshot) -> list[str]:
    """The token's variable, to keep from agents, unless it is one that they need for their own pull requests."""
    keys = snap.config(_UncheckedKeys).record
    if not keys or not isinstance(keys.github, dict):
        return []
    written = (value for key, value in keys.github.items() if header.key(key) == header.key("token_env"))
    names = (str(value).strip("${}") for value in written)
    return [name for name in names if name not in _AGENTS_TOKENS]


def problems(snap: Snapshot) -> Iterator[Problem]:
    yield from snap.config(Keys).problems
    github = load(snap)
    board = usable_board(snap)
    if not (github and board):
        return
    remedy = "Add its repository to 'github: repo:' in company/company.yaml."
    for task in watched_tasks(board):
        if not github.locate_pull(task):
            message = f"is not in {', '.join(github.repo)}, so it is not polled. {remedy}"
            yield board.problem(task.path, "pr", message)
