"""The one family of errors that a user can mend."""

from collections.abc import Iterable
from typing import Literal, NamedTuple


class Problem(NamedTuple):
    """Something wrong with a file. `path` is relative to the root; `message` ends in the remedy."""

    path: str
    line: int | None
    severity: Literal["error", "warning"]
    message: str

    def __str__(self) -> str:
        return f"{self.path}{f':{self.line}' if self.line else ''}: {self.message}"


class OrgosError(Exception):
    """A refusal or a bad input. It is shown as its message, never as a traceback."""

    def __init__(self, message: str, path: str = "", line: int | None = None) -> None:
        self.problem = Problem(path, line, "error", message)
        super().__init__(str(self.problem) if path else message)

    @classmethod
    def from_problem(cls, problem: Problem) -> "OrgosError":
        return cls(problem.message, problem.path, problem.line)


def nearest(word: str, choices: Iterable[str], cutoff: float = 0.6) -> str | None:
    from difflib import get_close_matches

    return next(iter(get_close_matches(word[:80].casefold(), list(choices), 1, cutoff)), None)


def unknown(what: str, word: str, choices: Iterable[str]) -> str:
    """Say that `word` is no `what`, with the nearest name and the first of the valid ones."""
    valid = sorted(set(choices))
    near = nearest(word, valid)
    listed = ", ".join(valid[:12]) + (", ..." if len(valid) > 12 else "")
    hint = f" Did you mean '{near}'?" if near else ""
    return f"unknown {what} '{word[:80]}'.{hint} " + (
        f"Use one of: {listed}." if valid else "There are none."
    )
