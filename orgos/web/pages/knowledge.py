"""Knowledge: search it, browse it, and read a document."""

from orgos.core.company import Company
from orgos.features.knowledge import catalog, find
from orgos.web import view
from orgos.web.pages import file
from orgos.web.view import Address, Values

HITS = 100


def values(company: Company, here: Address) -> Values:
    with company.read() as snap:
        found, files = view.frame(snap), catalog.Catalog(snap)
    layers = (here["layer"],) * bool(here["layer"])
    found["layers"] = [*catalog.FOLDERS, *["vault"] * bool(files.vaults)]
    if here["q"].strip():
        searched = find.search(company, here["q"], find.Options(HITS, layers))
        found |= {"hits": here.paged(searched.results, 20), "problems": searched.problems}
    else:
        paths = [path for path in sorted(files.keys()) if here["layer"] in ("", _layer(path))]
        shelf = here.paged(paths, 30).map(lambda path: (_layer(path), path, files.load(path)))
        found |= {"shelf": shelf, "problems": files.problems}
    path = here["path"]
    return found | {"document": path and file.document(company.root, path, find.read(company, path))}


def _layer(path: str) -> str:
    return next((name for name, folder in catalog.FOLDERS.items() if path.startswith(f"{folder}/")), "vault")
