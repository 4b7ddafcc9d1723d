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

USUAL_TOKEN = "GITHUB_TOKEN"


def _repo(written: str) -> str:
    found = re.fullmatch(r"(?:https?://[^/@]+/|git@[^:]+:)?(\w[\w.-]*/\.?\w[\w.-]*?)(?:\.git)?/?", written)
    if not found:
        raise ValueError("is not a repository. Write it like acme/calendar.")
    return found[1]


def _variable(written: str) -> str:
    # The value is never repeated: it may be a token, pasted here by mistake.
    if not re.fullmatch(r"\$?[A-Za-z_]\w*", written) or re.match("gh[a-z]_|github_pat_", written):
        raise ValueError(
            f"is not a variable's name. Keep the token in the environment, and write {USUAL_TOKEN}."
        )
    return written.removeprefix("$")


def _address(written: str) -> str:
    if not re.fullmatch(
        r"(https://[\w.-]+|http://(localhost|127\.0\.0\.1|\[::1\]))(:\d{1,5})?(/[\w./-]*)?", written
    ):
        raise ValueError("is not an https address. Write it like https://github.example.com/api/v3.")
    return written.rstrip("/")


class GitHub(NamedTuple):
    repo: Annotated[tuple[Annotated[str, Spelled(_repo)], ...], Also("repos", "repository")]
    token_env: Annotated[str, Spelled(_variable)] = USUAL_TOKEN
    api: Annotated[str, Spelled(_address), Also("api_url", "base_url")] = "https://api.github.com"

    def validate(self) -> None:
        if not self.repo:
            raise ValueError("names no repository. Write 'repo: owner/name'.")

    def pull(self, task: Task) -> tuple[str, int] | None:
        """A task's repository and number. None for another repository, whose green build would prove nothing."""
        written, number = task_files.pull_request(task.header.pr)
        return next(
            ((repo, number) for repo in self.repo if written.casefold() in ("", repo.casefold())), None
        )


class Keys(NamedTuple):
    github: GitHub | None = None


class _Unchecked(NamedTuple):
    github: Any = None


def of(snap: Snapshot) -> GitHub | None:
    keys = snap.config(Keys).record
    return keys.github if keys else None


def watched(tasks: Board) -> list[Task]:
    """The open tasks that have a pull request."""
    return sorted(
        task for task in tasks.tasks.values() if task.header.pr and task.status not in tasks.workflow.closed
    )


def secrets(snap: Snapshot) -> list[str]:
    """A token under a name of its own is orgos's alone, even while `github:` has a mistake in it.

    Agents open their pull requests with the usual one.
    """
    written = (snap.config(_Unchecked).record or _Unchecked()).github
    pairs = written.items() if isinstance(written, dict) else ()
    names = (str(value).strip("${}") for key, value in pairs if header.key(key) == header.key("token_env"))
    return [name for name in names if name not in (USUAL_TOKEN, "GH_TOKEN")]


def problems(snap: Snapshot) -> Iterator[Problem]:
    yield from snap.config(Keys).problems
    github, tasks = of(snap), usable_board(snap)
    if not (github and tasks):
        return
    for task in watched(tasks):
        if not github.pull(task):
            remedy = "Add its repository to 'github: repo:' in company/company.yaml."
            yield tasks.problem(
                task.path, "pr", f"is not in {', '.join(github.repo)}, so it is not polled. {remedy}"
            )
