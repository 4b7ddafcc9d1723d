"""What one poll leaves for the next, in `.orgos/github.json`. Its loss costs one round of requests."""

import json
from collections.abc import Mapping

from orgos.core.company import Company
from orgos.files import text, write
from orgos.files.errors import OrgosError
from orgos.files.stored import Stored

_FILE = "github.json"
_SHAPE = 2  # of what is kept of an answer. Raise it when `Pull` or `WorkflowRun` changes.
_SIZE_LIMIT = 64 * text.MIB


class Response(Stored):
    """What is kept of one answer, for when GitHub says that it has not changed."""

    kept: tuple[object, ...]  # the fields of a pull request, or those of each run on a page
    etag: str | None = None
    next: str | None = None  # the URL of the next page


class PollState(Stored):
    shape: int = 1
    polled: float = 0  # when
    resume: float = 0  # when a rate limit lets polling go on
    misses: int = 0  # polls in a row that found GitHub unavailable
    trouble: str = ""  # what the founder was last told
    answers: Mapping[str, Response] = {}  # by URL
    idle: tuple[int, ...] | None = None  # if there was nothing to poll: the stamps of the files that said so


def load(company: Company) -> PollState:
    try:
        last = PollState.load(dict(json.loads(text.read(company.own, _FILE, _SIZE_LIMIT))))
    except (OrgosError, ValueError, TypeError):
        return PollState()
    return last if last.shape == _SHAPE else last.replace(answers={})


def save(company: Company, state: PollState) -> None:
    write.replace(company.own / _FILE, json.dumps(state.replace(shape=_SHAPE).dump()))
