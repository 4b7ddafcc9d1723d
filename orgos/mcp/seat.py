"""The role that a server acts as, and how a method of its tools is declared."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, TypeVar

from orgos.core.company import Company
from orgos.core.state.transaction import Transaction

F = TypeVar("F", bound=Callable[..., Any])


class Seat:
    """Each public method of a subclass is a tool, and its docstring is what the model reads."""

    def __init__(self, company: Company, role: str) -> None:
        self.company, self.role = company, role

    def _act(self) -> AbstractContextManager[Transaction]:
        return self.company.act(self.role)


def reading(tool: F) -> F:
    """Marks a tool that changes nothing, which a client may then run without asking."""
    vars(tool)["reading"] = True
    return tool
