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
_THIS_MACHINE = ("localhost", "127.0.0.1", "[::1]")
_REPO = (
    r"(?:https?://(?P<host>[^/@]+)/|git@(?P<ssh_host>[^:]+):)?(?P<name>\w[\w.-]*/\.?\w[\w.-]*?)(?:\.git)?/?"
)
# The token travels with each request, so plain HTTP is only for this machine.
_ADDRESS = r"(https://[\w.-]+|http://(localhost|127\.0\.0\.1|\[::1\]))(:\d{1,5})?(/[\w./-]*)?"


def _checked_repo(written: str) -> str:
    _parse_repo(written)
    return written


def _parse_repo(written: str) -> tuple[str, str]:
    """Its host, or "" where it names none, and its name."""
    match = re.fullmatch(_REPO, written)
    if not match:
        raise ValueError("is not a repository. Write it like acme/calendar.")
    # For ssh, people make up names such as `work` and `github.com-work`, which say nothing of the host.
    ssh_host = re.fullmatch(r"[\w.-]+\.[a-z]+", match["ssh_host"] or "")
    return match["host"] or (ssh_host[0] if ssh_host else ""), match["name"]


def _site(host: str) -> str:
    """One name for a host's pages, API and ssh: api.github.com is github.com."""
    return re.sub(r"^(www|api|ssh)\.|:\d+$", "", host.casefold())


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
    repo: Annotated[tuple[Annotated[str, Spelled(_checked_repo)], ...], Also("repos", "repository")]
    token_env: Annotated[str, Spelled(_parse_variable)] = _USUAL_TOKEN
    api: Annotated[str, Spelled(_parse_address), Also("api_url", "base_url")] = "https://api.github.com"
    workflows: tuple[str, ...] = ()  # that must have succeeded, by their names or their files' names

    @property
    def names(self) -> list[str]:
        return [_parse_repo(written)[1] for written in self.repo]

    @property
    def site(self) -> str:
        return _site(self.api.split("/")[2])

    def serves(self, host: str) -> bool:
        """Whether `api` answers for this host. One on this machine is a proxy or a tunnel, and may answer for any."""
        return not host or self.site in (_site(host), *_THIS_MACHINE)

    def validate(self) -> None:
        if not self.repo:
            raise ValueError("names no repository. Write 'repo: owner/name'.")
        for host, _ in map(_parse_repo, self.repo):
            if not self.serves(host):
                raise ValueError(
                    f"names a repository on {host}, but would ask {self.site}, and send it the token. "
                    f"Set 'api', as in https://{host}/api/v3."
                )

    def locate_pull(self, task: Task) -> tuple[str, int] | None:
        """A task's repository and number. None for another repository, whose green build would prove nothing."""
        pull = task_files.parse_pull_request(task.header.pr)
        for name in self.names:
            # A bare number means the first repository.
            if self.serves(pull.host) and pull.repo.casefold() in ("", name.casefold()):
                return name, pull.number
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
        host = task_files.parse_pull_request(task.header.pr).host
        if not github.serves(host):
            message = f"is on {host}, and 'github: api:' is for {github.site}, so it is not polled. Mend one of them."
            yield board.problem(task.path, "pr", message)
        elif not github.locate_pull(task):
            message = f"is not in {', '.join(github.names)}, so it is not polled. {remedy}"
            yield board.problem(task.path, "pr", message)
