"""How one note names another: by a path, a bare name or a [[wiki link]]."""

from collections.abc import Iterable, Mapping

from orgos.files import text

_CHOICES_SHOWN = 5


def stem(reference: str) -> str:
    """The name in a path or a [[wiki link]], without folder or extension."""
    name = reference.strip("[] ").partition("|")[0].rpartition("/")[2]
    return name.rpartition(".")[0] if name.lower().endswith(text.MARKDOWN) else name


class Names:
    """Finds the notes that a reference means: by path, else by name, so that it survives a promotion."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._paths_by_stem: dict[str, list[str]] = {}
        for path in paths:
            self._paths_by_stem.setdefault(stem(path).casefold(), []).append(path)

    def find(self, reference: str, written_in: str = "") -> list[str]:
        """A note never means itself, so the one that the reference is `written_in` is left out."""
        same_stem = self._paths_by_stem.get(stem(reference).casefold(), ())
        named = [path for path in same_stem if path != written_in]
        tail = "/" + reference.strip("[] ").lstrip("./")
        # The reference may be shorter than the path, or longer, as an absolute path is.
        exact = [
            path for path in named if f"/{path}".endswith((tail, f"{tail}.md")) or tail.endswith(f"/{path}")
        ]
        return exact or named


def successors(supersedes: Mapping[str, Iterable[str]], paths: Iterable[str]) -> dict[str, str]:
    """For each of `paths` that is superseded, the note that does so. A name that fits two hides neither."""
    if not supersedes:
        return {}
    names = Names(paths)
    successor_of = {}
    # Sorted, so that of two successors the same one wins in search and in a boot.
    for new in sorted(supersedes):
        for reference in supersedes[new]:
            matches = names.find(reference, written_in=new)
            if len(matches) == 1:
                successor_of[matches[0]] = new
    return successor_of


def either(paths: Iterable[str]) -> str:
    """The notes that an unclear reference could mean, for a message."""
    return " or ".join(sorted(paths)[:_CHOICES_SHOWN])
