"""Knowledge: search it, browse it, and read a document."""

from collections.abc import Sequence
from typing import NamedTuple, TypedDict

from orgos.core.boot import steps
from orgos.core.company import Company
from orgos.core.state.snapshot import Snapshot
from orgos.features.knowledge import catalog, find, kernel, standing
from orgos.files import text
from orgos.files.errors import Problem
from orgos.web import warm_signals
from orgos.web.address import Address, Paged
from orgos.web.pages import file
from orgos.web.rendering import LINE_LENGTH, Frame, Page

_VAULT = "vault"
_MOST_HITS = 100
_HITS_A_PAGE = 20
_ENTRIES_A_PAGE = 30


class Entry(NamedTuple):
    """A document in the list that is shown while nothing is searched for."""

    layer: str
    path: str
    title: str
    labels: Sequence[str]  # of its caveats


class _Values(TypedDict):
    layers: list[str]
    searched: bool
    listed: Paged[find.Result] | Paged[Entry]
    unreadable: Paged[Problem]
    board_path: str
    document: file.Document | None


def read_page(company: Company, here: Address) -> Page:
    searched = bool(here["q"].strip())
    listed: Paged[find.Result] | Paged[Entry]
    with warm_signals.read(company) as snap:
        frame = Frame(snap)
        documents = catalog.Catalog(snap)
    if searched:
        layers = (here["layer"],) if here["layer"] else ()
        options = find.Options(limit=_MOST_HITS, layers=layers, stale=bool(here["stale"]))
        search = find.search(company, here["q"], options)
        listed = here.paged(search.results, _HITS_A_PAGE)
        problems = search.problems
    else:
        listed = _browse(company, documents, here)
        problems = documents.problems
    values = _Values(
        layers=[*catalog.FOLDERS, _VAULT] if documents.vaults else list(catalog.FOLDERS),
        searched=searched,
        listed=listed,
        unreadable=here.paged_problems(problems),
        board_path=steps.BOARD,
        document=file.read_document(company, here["path"]) if here["path"] else None,
    )
    return Page("knowledge.html", frame, values)


def _browse(company: Company, documents: catalog.Catalog, here: Address) -> Paged[Entry]:
    # Outside the lock, since a vault may be large. Runs would swamp the rest, so they are listed only by themselves.
    searchable = documents.run_stamps() if here["layer"] == "runs" else documents.stamps()
    order = [*catalog.FOLDERS, _VAULT]
    with company.read() as snap:
        # A new kernel file is searched only once it is sealed, and must be read before that.
        known = {*searchable, *kernel.present_paths(snap)}
        paths = [path for path in known if here["layer"] in ("", _layer(path))]
        paths.sort(key=lambda path: (order.index(_layer(path)), path))
        return here.paged(paths, _ENTRIES_A_PAGE).map(lambda path: _entry(snap, documents, path))


def _entry(snap: Snapshot, documents: catalog.Catalog, path: str) -> Entry:
    loaded = documents.load(path)
    # A string is why it cannot be read.
    title = f"{path} {loaded}" if isinstance(loaded, str) else text.one_line(loaded.title, LINE_LENGTH)
    labels = [caveat.label for caveat in standing.caveats(snap, path)]
    return Entry(layer=_layer(path), path=path, title=title, labels=labels)


def _layer(path: str) -> str:
    return next((name for name, folder in catalog.FOLDERS.items() if path.startswith(f"{folder}/")), _VAULT)
