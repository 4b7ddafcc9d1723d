"""The two questions that orgos asks of GitHub's REST API, with ETags, paging and rate limits. Owns httpx for it."""

import os
from collections.abc import Callable, Mapping
from functools import partial
from http import HTTPStatus
from typing import Any, Literal, NamedTuple

import httpx

from orgos.adapters import network
from orgos.adapters.github.settings import Settings
from orgos.adapters.github.state import Response
from orgos.files import times
from orgos.files.errors import OrgosError

_HEADERS = {
    "Accept": "application/vnd.github+json",
    "X-GitHub-Api-Version": "2022-11-28",
    "User-Agent": "orgos",
}
_MAX_PAGES = 10  # GitHub gives at most 1,000 runs
# Two values of `WorkflowRun.conclusion` for a run that has no result.
RUNNING = ""
AWAITS_APPROVAL = "action_required"

Conflicts = Literal["yes", "no", "unknown"]  # GitHub works that out in the background, after each push


class Pull(NamedTuple):
    head: str  # its newest commit
    merged: bool
    closed_at: str  # "" while it is open
    conflicts: Conflicts


class WorkflowRun(NamedTuple):
    workflow: str
    event: str  # that started it
    id: int
    attempt: int
    name: str
    file: str  # its workflow's, as in ci.yml
    conclusion: str
    url: str


class UnavailableError(OrgosError):
    """GitHub cannot be asked any more in this poll. Under a rate limit, `wait` is the seconds that it lasts."""

    def __init__(self, message: str, wait: float = 0) -> None:
        super().__init__(message)
        self.wait = wait


class Client:
    """For one poll. `earlier` has the last poll's responses by URL, and `responses` gathers this one's."""

    def __init__(
        self, http: httpx.Client, github: Settings, earlier: Mapping[str, Response], now: float
    ) -> None:
        self._http = http
        self._github = github
        self._earlier = earlier
        self._now = now
        self.responses: dict[str, Response] = {}
        self.rate_limit_wait = 0.0  # seconds until the allowance, which the last answer used up, is renewed

    def pull(self, repo: str, number: int) -> Pull:
        url = f"{self._github.api}/repos/{repo}/pulls/{number}"
        # A response from the last poll has been through JSON, which keeps a record as a bare list.
        fields: tuple[Any, ...] = self._get(url, _read_pull).kept
        return Pull(*fields)

    def runs(self, repo: str, head: str) -> list[WorkflowRun]:
        url = f"{self._github.api}/repos/{repo}/actions/runs?head_sha={head}&per_page=100"
        runs = []
        for _ in range(_MAX_PAGES):
            page = self._get(url, partial(_read_runs, head))
            rows: tuple[Any, ...] = page.kept
            runs += [WorkflowRun(*fields) for fields in rows]
            if not page.next:
                return runs
            if not page.next.startswith(f"{self._github.api}/"):  # the token goes nowhere else
                break
            url = page.next
        # Part of the list will not do: the run that failed may be in the rest.
        raise OrgosError("GitHub's list of runs cannot be read to its end.")

    def _get(self, url: str, read: Callable[[Any], tuple[object, ...]]) -> Response:
        """Ask with the last poll's ETag, since an answer that has not changed costs nothing of the rate limit."""
        earlier = self._earlier.get(url)
        answer = self._send(url, etag=earlier.etag if earlier else None)
        if earlier and answer.status_code == HTTPStatus.NOT_MODIFIED:
            self.responses[url] = earlier
            return earlier
        self._require_ok(answer)
        try:
            next_page = answer.links.get("next", {}).get("url")
            kept = read(answer.json())
        except (ValueError, KeyError, TypeError, AttributeError):
            raise OrgosError("the answer is not GitHub's JSON. Check 'github: api:'.") from None
        self.responses[url] = Response(kept=kept, etag=answer.headers.get("etag"), next=next_page)
        return self.responses[url]

    def _send(self, url: str, etag: str | None) -> httpx.Response:
        if self.rate_limit_wait:
            raise UnavailableError("its rate limit is used up.", self.rate_limit_wait)
        headers = dict(_HEADERS)
        if etag:
            headers["If-None-Match"] = etag
        if token := self._token():
            headers["Authorization"] = f"Bearer {token}"
        try:
            answer = self._http.get(url, headers=headers)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise UnavailableError(
                f"{self._github.api} cannot be reached ({network.reason(error)})."
            ) from None
        if answer.headers.get("x-ratelimit-remaining") == "0":
            # At least a second, since the two clocks may differ and 0 would mean no limit.
            self.rate_limit_wait = max(_header_seconds(answer, "x-ratelimit-reset") - self._now, 1)
        return answer

    def _token(self) -> str:
        variable = self._github.token_env
        token = os.environ.get(variable, "").strip()
        # It goes into a header, where such characters cannot be sent.
        if not (token.isascii() and token.isprintable()):
            raise UnavailableError(f"{variable} has characters that no token has. Set it again.")
        return token

    def _require_ok(self, answer: httpx.Response) -> None:
        code = answer.status_code
        variable = self._github.token_env
        if self._is_rate_limited(answer):
            wait = _header_seconds(answer, "retry-after") or self.rate_limit_wait or times.MINUTE
            raise UnavailableError(f"its rate limit is used up. Is {variable} set?", wait)
        if code >= HTTPStatus.INTERNAL_SERVER_ERROR:
            raise UnavailableError(f"it answers {code}.")
        if code != HTTPStatus.OK:
            remedy = (
                f"Check the number, and that {variable} may read the repository's pull requests and actions."
            )
            raise OrgosError(f"GitHub answers {code}. {remedy}")

    def _is_rate_limited(self, answer: httpx.Response) -> bool:
        """GitHub answers 403 both for a rate limit and for a token that may not read."""
        if answer.status_code != HTTPStatus.FORBIDDEN:
            return answer.status_code == HTTPStatus.TOO_MANY_REQUESTS
        return (
            bool(self.rate_limit_wait)
            or "retry-after" in answer.headers
            or "rate limit" in answer.text.lower()
        )


def connect() -> httpx.Client:
    """A redirect, as after a renaming, is followed; httpx keeps the token from any other host."""
    return network.client(timeout=10, follow_redirects=True)


# These three take GitHub's JSON. `Client._get` catches what they raise where it is not as documented.


def _read_pull(body: Any) -> Pull:
    head = body["head"]["sha"]
    if not head.isalnum():  # it goes into a URL
        raise ValueError(head)
    closed_at = ""
    if body["state"] == "closed":
        closed_at = str(body.get("closed_at") or "closed")
    merged = bool(body.get("merged") or body.get("merged_at"))
    return Pull(head=head, merged=merged, closed_at=closed_at, conflicts=_read_conflicts(body))


def _read_conflicts(body: Any) -> Conflicts:
    mergeable = body.get("mergeable", True)
    if mergeable or body["state"] == "closed":  # of a closed one it stays null
        return "no"
    return "unknown" if mergeable is None else "yes"


def _read_runs(head: str, body: Any) -> tuple[WorkflowRun, ...]:
    return tuple(_read_run(run) for run in body["workflow_runs"] if run.get("head_sha", head) == head)


def _read_run(run: Any) -> WorkflowRun:
    workflow = run.get("workflow_id", run.get("name"))
    conclusion = run.get("conclusion") if run["status"] == "completed" else RUNNING
    if run["status"] in ("waiting", AWAITS_APPROVAL):  # the first is at an environment's protection rule
        conclusion = AWAITS_APPROVAL
    path = str(run.get("path") or "").partition("@")[0]
    return WorkflowRun(
        workflow=str(workflow),
        event=str(run.get("event")),
        id=int(run["id"]),
        attempt=int(run.get("run_attempt") or 1),
        name=str(run.get("name") or "workflow"),
        file=path.rpartition("/")[2],
        conclusion=str(conclusion or RUNNING),
        url=str(run.get("html_url") or ""),
    )


def _header_seconds(answer: httpx.Response, name: str) -> float:
    value = answer.headers.get(name, "")
    return float(value) if value.isdecimal() else 0
