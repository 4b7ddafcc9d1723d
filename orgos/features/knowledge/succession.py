"""Each `supersedes` and `superseded_by` that does not do what its writer meant."""

from collections.abc import Mapping
from functools import cached_property

from orgos.features.knowledge import references
from orgos.features.knowledge.catalog import Catalog
from orgos.features.knowledge.folders import KERNEL
from orgos.features.knowledge.notes import Note
from orgos.features.knowledge.references import Names
from orgos.features.knowledge.shelf import Shelf
from orgos.files.documents import Document
from orgos.files.errors import Problem, nearest

_MOST_HINTS = 10  # a hint is slow: it compares a name with every note's
_HINT_LIKENESS = 0.75


def problems(shelf: Shelf, kernel_files: Mapping[str, Document[Note]], catalog: Catalog) -> list[Problem]:
    notes = shelf.notes | {path: file.record for path, file in kernel_files.items() if file.record}
    check = _Check(notes, shelf, catalog)
    for path, note in sorted(notes.items()):
        for name in note.header.supersedes:
            check.supersedes(path, name)
        if note.header.superseded_by:
            check.superseded_by(path, note.header.superseded_by)
    check.circles()
    return check.problems


class _Check:
    """Follows each reference, and keeps those that work so as to look for circles at the end."""

    def __init__(self, notes: Mapping[str, Note], shelf: Shelf, catalog: Catalog) -> None:
        self.problems: list[Problem] = []
        self._notes = notes
        self._shelf = shelf
        self._catalog = catalog
        self._note_names = Names(shelf.files)
        self._retired_notes: dict[str, set[str]] = {}  # for each new note, the old ones that it retires

    @cached_property
    def _every_name(self) -> Names:
        """It walks every vault, so it is made only when a successor is no note."""
        return Names(self._catalog.stamps() | self._catalog.run_stamps())

    def supersedes(self, path: str, name: str) -> None:
        matches = self._note_names.find(name, written_in=path)
        if path.startswith(f"{KERNEL}/"):
            remedy = "Put superseded_by in the old note instead."
            self._report(path, f"supersedes: '{name}' has no effect in the kernel. {remedy}")
        elif len(matches) != 1:
            fault = _describe_matches(matches, "no other note of the inbox or library")
            hint = "" if matches else self._hint(name)
            remedy = "Write the old note's path, or remove the name if that note is gone."
            self._report(path, f"supersedes: '{name}' {fault}, so it retires nothing.{hint} {remedy}")
        elif not self._notes[path].missing:  # as in `Shelf`, a note that search does not know retires nothing
            self._retired_notes.setdefault(path, set()).add(matches[0])

    def superseded_by(self, path: str, name: str) -> None:
        matches = self._note_names.find(name, written_in=path) or self._every_name.find(name, written_in=path)
        if len(matches) == 1:
            self._retired_notes.setdefault(matches[0], set()).add(path)
            return
        fault = _describe_matches(matches, "no other note")
        self._report(
            path,
            f"superseded_by: '{name}' {fault}, and this one is left out of search and boots. "
            "Write its successor's path, or remove the line.",
        )

    def circles(self) -> None:
        """Report the superseded notes from which no chain of successors ends at a note that stands."""
        successor_of = {old: new for new, retired in self._retired_notes.items() for old in retired}
        # Work back from the notes that stand. What is never reached is in a circle, or hangs from one.
        reached = [new for new in self._retired_notes if new not in successor_of]
        while reached:
            for old in self._retired_notes.get(reached.pop(), ()):
                if successor_of.pop(old, None):
                    reached.append(old)
        # A note whose header cannot be read may be in a circle too, and has its own error.
        for path in sorted(successor_of.keys() & self._retired_notes.keys() & self._notes.keys()):
            self._report(
                path,
                f"is superseded by {successor_of[path]} in a circle, so each is left out of search and boots. "
                "Remove the supersedes or superseded_by that retires the one that holds.",
            )

    def _hint(self, name: str) -> str:
        if len(self.problems) >= _MOST_HINTS:
            return ""
        stem = references.stem(name)
        meant = nearest(stem, map(references.stem, self._shelf.files), cutoff=_HINT_LIKENESS)
        return f" Did you mean '{meant}'?" if meant and meant != stem else ""

    def _report(self, path: str, message: str) -> None:
        self.problems.append(Problem(path, self._notes[path].succession_line or None, "warning", message))


def _describe_matches(matches: list[str], nothing: str) -> str:
    return f"could be {references.either(matches)}" if matches else f"names {nothing}"
