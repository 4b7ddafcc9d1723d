"""Knowledge: search it, browse it, and read a document."""

from typing import NamedTuple, TypedDict

from orgos.core.company import Company
from orgos.features.knowledge import catalog, find
from orgos.files import text
from orgos.files.errors import Problem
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


class _Values(TypedDict):
    layers: list[str]
    searched: bool
    listed: Paged[find.Result] | Paged[Entry]
    unreadable: Paged[Problem]
    document: file.Document | None


def read_page(company: Company, here: Address) -> Page:
    with company.read() as snap:
        frame = Frame(snap)
        documents = catalog.Catalog(snap)
    searched = bool(here["q"].strip())
    listed: Paged[find.Result] | Paged[Entry]
    if searched:
        layers = (here["layer"],) if here["layer"] else ()
        search = find.search(company, here["q"], find.Options(limit=_MOST_HITS, layers=layers))
        listed = here.paged(search.results, _HITS_A_PAGE)
        problems = search.problems
    else:
        listed = _browse(documents, here)
        problems = documents.problems
    values = _Values(
        layers=[*catalog.FOLDERS, _VAULT] if documents.vaults else list(catalog.FOLDERS),
        searched=searched,
        listed=listed,
        unreadable=here.paged_problems(problems),
        document=_open_document(company, here["path"]) if here["path"] else None,
    )
    return Page("knowledge.html", frame, values)


def _browse(documents: catalog.Catalog, here: Address) -> Paged[Entry]:
    order = [*catalog.FOLDERS, _VAULT]  # what people wrote comes before the exports of runs
    paths = [path for path in documents.stamps() if here["layer"] in ("", _layer(path))]
    paths.sort(key=lambda path: (order.index(_layer(path)), path))
    return here.paged(paths, _ENTRIES_A_PAGE).map(lambda path: _entry(documents, path))


def _entry(documents: catalog.Catalog, path: str) -> Entry:
    loaded = documents.load(path)
    if isinstance(loaded, str):  # why it cannot be read
        return Entry(layer=_layer(path), path=path, title=f"{path} {loaded}")
    return Entry(layer=_layer(path), path=path, title=text.one_line(loaded.title, LINE_LENGTH))


def _layer(path: str) -> str:
    return next((name for name, folder in catalog.FOLDERS.items() if path.startswith(f"{folder}/")), _VAULT)


def _open_document(company: Company, path: str) -> file.Document:
    """Through the knowledge base, which also knows the vaults and the sealed kernel."""
    return file.render_document(company.root, path, find.read(company, path))
