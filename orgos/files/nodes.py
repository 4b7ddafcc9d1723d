"""What YAML is read into. Every scalar stays text, so `no`, `22:30` and `1.10` never turn into something else."""

from typing import Any, NamedTuple

FREE_TEXT = frozenset({"title", "subject", "description", "prompt"})  # keys whose value is prose, `#` and all
NULLS = ("~", "null", "Null", "NULL")  # unquoted, each stands for no value


class Node(NamedTuple):
    """Text, a list (`items`) or a mapping (`pairs`, in order, repeats kept)."""

    line: int
    text: str | None = None
    items: "list[Node] | None" = None
    pairs: "list[tuple[str, Node]] | None" = None

    def plain(self) -> Any:
        """As text, lists and dicts."""
        if self.pairs is not None:
            return {name: value.plain() for name, value in self.pairs}
        return self.text if self.items is None else [item.plain() for item in self.items]
