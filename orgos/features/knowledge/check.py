"""What `orgos check` says of the knowledge base."""

from collections.abc import Iterator

from orgos.core.state import settings
from orgos.core.state.snapshot import Snapshot
from orgos.features.knowledge import kernel
from orgos.features.knowledge.folders import KERNEL
from orgos.features.knowledge.settings import Settings, conversation_folder
from orgos.features.knowledge.shelf import Shelf, notes_in
from orgos.files.errors import OrgosError, Problem


def problems(snap: Snapshot) -> Iterator[Problem]:
    yield from _note_problems(snap)
    yield from _seal_problems(snap)
    yield from _settings_problems(snap)


def _note_problems(snap: Snapshot) -> Iterator[Problem]:
    shelf = snap.memo(Shelf)
    # The kernel's files as they stand, so that a fault shows before it is sealed.
    kernel_files = notes_in(snap.docs, KERNEL)
    files = (shelf.files | kernel_files).values()
    for file in files:
        yield from file.problems
    if any(file.record and file.record.succession_line for file in files):
        from orgos.features.knowledge import catalog, succession  # they bring in the search engine

        yield from succession.problems(shelf, kernel_files, catalog.Catalog(snap))


def _seal_problems(snap: Snapshot) -> Iterator[Problem]:
    for path, digest in (kernel.seals(snap) or {}).items():
        try:
            kernel.approved_text(snap.root, path, digest)
        except OrgosError as error:
            yield error.problem


def _settings_problems(snap: Snapshot) -> Iterator[Problem]:
    file = snap.config(Settings)
    yield from file.problems
    if file.record is None:
        return
    for name, folder in file.record.conversations.items():
        if not conversation_folder(snap.root, folder).is_dir():
            message = f"conversations: the folder of '{name}' is not here. Mend or remove it."
            yield Problem(settings.PATH, file.record.lines.get("conversations"), "warning", message)
