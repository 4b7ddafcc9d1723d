"""How tools are declared."""

import inspect
from collections.abc import Callable
from types import MethodType
from typing import ParamSpec, TypeVar

from orgos.core.company import Company

P = ParamSpec("P")
R = TypeVar("R")
_read_only_tools: set[object] = set()


class Toolset:
    """Each public method of a subclass is a tool that acts as `role`. It returns text, or a value to send as JSON.

    The model reads the method's name, docstring and parameters, so all of those are public.
    """

    def __init__(self, company: Company, role: str) -> None:
        self.company = company
        self.role = role


def read_only(tool: Callable[P, R]) -> Callable[P, R]:
    """Mark a tool that changes nothing, which a client may then run without asking."""
    _read_only_tools.add(tool)
    return tool


def is_read_only(tool: MethodType) -> bool:
    return tool.__func__ in _read_only_tools


def tools_of(toolset: Toolset) -> list[MethodType]:
    """In the order in which they are declared."""
    members = vars(type(toolset)).items()
    return [
        getattr(toolset, name)
        for name, member in members
        if inspect.isfunction(member) and not name.startswith("_")
    ]
