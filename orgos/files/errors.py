"""The one family of errors that a user can mend."""

from collections.abc import Iterable
from typing import Literal, NamedTuple, TypedDict

_WORD_LENGTH = 80  # of what someone typed, as it is compared and quoted
_CHOICES_SHOWN = 12


class ProblemJson(TypedDict):
    path: str
    line: int | None
    severity: Literal["error", "warning"]
    message: str


class Problem(NamedTuple):
    """Something wrong with a file. `path` is relative to the root; `message` ends in the remedy."""

    path: str
    line: int | None
    severity: Literal["error", "warning"]
    message: str

    def as_json(self) -> ProblemJson:
        return ProblemJson(path=self.path, line=self.line, severity=self.severity, message=self.message)

    def __str__(self) -> str:
        place = f"{self.path}:{self.line}" if self.line else self.path
        return f"{place}: {self.message}"


class OrgosError(Exception):
    """A refusal or a bad input. It is shown as its message, never as a traceback."""

    def __init__(self, message: str, path: str = "", line: int | None = None) -> None:
        self.problem = Problem(path, line, "error", message)
        super().__init__(str(self.problem) if path else message)

    @classmethod
    def from_problem(cls, problem: Problem) -> "OrgosError":
        return cls(problem.message, problem.path, problem.line)


def nearest(word: str, choices: Iterable[str], cutoff: float = 0.6) -> str | None:
    """The choice that `word` may be a slip for. `cutoff` is how alike they must be, from 0 to 1."""
    choices = list(choices)
    if not choices:
        return None
    from difflib import get_close_matches

    matches = get_close_matches(word[:_WORD_LENGTH].casefold(), choices, n=1, cutoff=cutoff)
    return matches[0] if matches else None


def unknown(what: str, word: str, choices: Iterable[str]) -> str:
    """A message such as `unknown role 'cp'. Did you mean 'cpo'? Use one of: cpo, cto.`"""
    valid = sorted(set(choices))
    opening = f"unknown {what} '{word[:_WORD_LENGTH]}'."
    if not valid:
        return f"{opening} There are none."
    near = nearest(word, valid)
    hint = f" Did you mean '{near}'?" if near else ""
    listed = ", ".join(valid[:_CHOICES_SHOWN])
    more = ", ..." if len(valid) > _CHOICES_SHOWN else ""
    return f"{opening}{hint} Use one of: {listed}{more}."
