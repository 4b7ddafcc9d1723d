"""Each `supersedes` and `superseded_by` that does not do what its writer meant."""

from collections.abc import Iterator, Mapping
from functools import cache

from orgos.features.knowledge import notes
from orgos.features.knowledge.catalog import Catalog
from orgos.features.knowledge.notes import KERNEL, Names, Note
from orgos.features.knowledge.shelf import Shelf
from orgos.files.documents import Document
from orgos.files.errors import Problem, nearest

_HINTS = 10  # each compares a name with every note's


def problems(shelf: Shelf, axioms: Mapping[str, Document[Note]], files: Catalog) -> list[Problem]:
    every = shelf.notes | {path: file.record for path, file in axioms.items() if file.record}
    linked = {path: note for path, note in sorted(every.items()) if note.succession_line}
    names, everything = Names(shelf.files), cache(lambda: Names(files.stamps()))
    faults: list[tuple[str, str]] = []
    replaces: dict[str, set[str]] = {}
    for path, note in linked.items():
        for name in note.header.supersedes:
            found = names.find(name, path)
            if path.startswith(f"{KERNEL}/"):
                faults.append((path, f"supersedes: '{name}' {_IN_KERNEL}"))
            elif len(found) != 1:
                faults.append((path, _not_retired(name, found, shelf, hint=len(faults) < _HINTS)))
            elif not note.missing:
                replaces.setdefault(path, set()).add(found[0])
        if name := note.header.superseded_by:
            found = names.find(name, path) or everything().find(name, path)
            if len(found) == 1:
                replaces.setdefault(found[0], set()).add(path)
            else:
                faults.append((path, f"superseded_by: '{name}' {_miss(found, 'no other note')}, {_HIDDEN}"))
    faults += _circles(replaces)
    return [Problem(path, every[path].succession_line or None, "warning", said) for path, said in faults]


_IN_KERNEL = "has no effect in the kernel. Put superseded_by in the old note instead."
_HIDDEN = "and this one is left out of search and boots. Write its successor's path, or remove the line."


def _miss(found: list[str], nothing: str) -> str:
    return f"could be {' or '.join(sorted(found)[:5])}" if found else f"names {nothing}"


def _not_retired(name: str, found: list[str], shelf: Shelf, *, hint: bool) -> str:
    near = hint and not found and nearest(notes.stem(name), map(notes.stem, shelf.files), 0.75)
    meant = f" Did you mean '{near}'?" if near and near != notes.stem(name) else ""
    return (
        f"supersedes: '{name}' {_miss(found, 'no other note of the inbox or library')}, so it retires nothing."
        f"{meant} Write the old note's path, or remove the name if that note is gone."
    )


def _circles(replaces: Mapping[str, set[str]]) -> Iterator[tuple[str, str]]:
    """The superseded notes from which no chain of successors ends at a note that stands."""
    lost = {old: new for new, some in replaces.items() for old in some}
    reached = [new for new in replaces if new not in lost]
    while reached:
        reached += [old for old in replaces.get(reached.pop(), ()) if lost.pop(old, None)]
    for old in sorted(lost.keys() & replaces.keys()):
        yield (
            old,
            f"is superseded by {lost[old]} in a circle, so each is left out of search and boots. "
            "Remove the supersedes or superseded_by that retires the one that holds.",
        )
