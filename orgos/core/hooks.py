"""What features hand to the core, and the table through which the core asks. docs/architecture.md lists the hooks."""

from collections.abc import Callable, Iterable
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple


class Hook(NamedTuple):
    name: str
    target: str  # "module:function", imported when it is first needed
    given: str = ""  # a path in the company without which the feature has nothing to say


class Hooks:
    def __init__(self, root: Path, table: Iterable[Hook]) -> None:
        self._root, self._table = root, tuple(table)

    def __getitem__(self, name: str) -> list[Callable[..., Any]]:
        wanted = (hook for hook in self._table if hook.name == name and (self._root / hook.given).exists())
        targets = (hook.target.partition(":") for hook in wanted)
        return [getattr(import_module(module), function) for module, _, function in targets]

    def gather(self, name: str, *arguments: object) -> list[Any]:
        """All that the hooks of this name yield."""
        return [found for function in self[name] for found in function(*arguments)]

    def first(self, name: str, *arguments: object) -> Any:
        """The first true answer, or None."""
        return next(filter(None, (function(*arguments) for function in self[name])), None)

    def call(self, name: str, *arguments: object) -> None:
        for function in self[name]:
            function(*arguments)

    def choices(self, kind: str) -> list[str]:
        """The NAMEs of the hooks called `kind NAME`, such as the built-in jobs."""
        return [hook.name.partition(" ")[2] for hook in self._table if hook.name.startswith(f"{kind} ")]
