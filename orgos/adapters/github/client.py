"""The two questions that orgos asks of GitHub's REST API, with ETags, paging and rate limits. Owns httpx for it."""

import os
from collections.abc import Callable
from typing import Any, NamedTuple

import httpx

from orgos.adapters.github.settings import GitHub
from orgos.files import times
from orgos.files.errors import OrgosError

_HEADERS = {
    "Accept": "application/vnd.github+json",
    "X-GitHub-Api-Version": "2022-11-28",
    "User-Agent": "orgos",
}
_PAGES = 10  # GitHub gives at most 1,000 runs


class Pull(NamedTuple):
    head: str
    merged: bool
    closed: str  # when, if it is


class Run(NamedTuple):
    workflow: str  # with the event that started it
    id: int
    attempt: int
    name: str
    conclusion: str  # "" until it has completed
    url: str


class Unavailable(OrgosError):
    """Nothing more is to be asked in this poll. `wait` is for how many seconds a rate limit says so."""

    def __init__(self, message: str, wait: float = 0) -> None:
        super().__init__(message)
        self.wait = wait


class Client:
    """`known` has the last poll's answers by URL, and `answers` gathers this one's."""

    def __init__(self, http: httpx.Client, github: GitHub, known: dict[str, Any], now: float) -> None:
        self._http, self._github, self._known, self._now = http, github, known, now
        self.answers: dict[str, Any] = {}
        self.spent_for = 0.0  # seconds until the allowance, which the last answer used up, is renewed

    def pull(self, repo: str, number: int) -> Pull:
        return Pull(*self._get(f"{self._github.api}/repos/{repo}/pulls/{number}", _pull)["kept"])

    def runs(self, repo: str, head: str) -> list[Run]:
        url, found = f"{self._github.api}/repos/{repo}/actions/runs?head_sha={head}&per_page=100", []
        for _ in range(_PAGES):
            page = self._get(
                url,
                lambda body: [
                    _run(run) for run in body["workflow_runs"] if run.get("head_sha", head) == head
                ],
            )
            found += [Run(*run) for run in page["kept"]]
            if not (url := page["next"]):
                return found
            if not url.startswith(f"{self._github.api}/"):  # the token goes nowhere else
                break
        raise OrgosError("GitHub's list of runs cannot be read to its end.")

    def _get(self, url: str, keep: Callable[[Any], Any]) -> dict[str, Any]:
        old: dict[str, Any] = self._known.get(url, {})
        response = self._send(url, {"If-None-Match": old["etag"]} if old.get("etag") else {})
        if response.status_code != 304 or not old:
            self._require_ok(response)
            try:
                following = response.links.get("next", {}).get("url")
                old = {"etag": response.headers.get("etag"), "kept": keep(response.json()), "next": following}
            except (ValueError, KeyError, TypeError, AttributeError):
                raise OrgosError("the answer is not GitHub's JSON. Check 'github: api:'.") from None
        self.answers[url] = old
        return old

    def _send(self, url: str, headers: dict[str, str]) -> httpx.Response:
        if self.spent_for:
            raise Unavailable("its rate limit is used up.", self.spent_for)
        token = os.environ.get(self._github.token_env, "").strip()
        if not (token.isascii() and token.isprintable()):
            raise Unavailable(f"{self._github.token_env} has characters that no token has. Set it again.")
        try:
            response = self._http.get(
                url, headers=_HEADERS | headers | ({"Authorization": f"Bearer {token}"} if token else {})
            )
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise Unavailable(f"{self._github.api} cannot be reached ({type(error).__name__}).") from None
        if response.headers.get("x-ratelimit-remaining") == "0":
            self.spent_for = max(_seconds(response, "x-ratelimit-reset") - self._now, 1)
        return response

    def _require_ok(self, response: httpx.Response) -> None:
        code, variable = response.status_code, self._github.token_env
        limited = self.spent_for or "retry-after" in response.headers or "rate limit" in response.text.lower()
        if code == 429 or (code == 403 and limited):
            wait = _seconds(response, "retry-after") or self.spent_for or times.MINUTE
            raise Unavailable(f"its rate limit is used up. Is {variable} set?", wait)
        if code >= 500:
            raise Unavailable(f"it answers {code}.")
        if code != 200:
            remedy = (
                f"Check the number, and that {variable} may read the repository's pull requests and actions."
            )
            raise OrgosError(f"GitHub answers {code}. {remedy}")


def connect() -> httpx.Client:
    """A redirect, as after a renaming, is followed; httpx keeps the token from any other host."""
    return httpx.Client(timeout=10, follow_redirects=True)


def _pull(body: dict[str, Any]) -> Pull:
    if not (head := body["head"]["sha"]).isalnum():
        raise ValueError(head)
    closed = str(body.get("closed_at") or "closed") if body["state"] == "closed" else ""
    return Pull(head, bool(body.get("merged") or body.get("merged_at")), closed)


def _run(run: dict[str, Any]) -> Run:
    workflow = f"{run.get('workflow_id', run.get('name'))} {run.get('event')}"
    conclusion = str(run.get("conclusion") or "") if run["status"] == "completed" else ""
    name, url = str(run.get("name") or "workflow"), str(run.get("html_url") or "")
    return Run(workflow, int(run["id"]), int(run.get("run_attempt") or 1), name, conclusion, url)


def _seconds(response: httpx.Response, header: str) -> float:
    value = response.headers.get(header, "")
    return float(value) if value.isdecimal() else 0
