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
    layers = (here["layer"],) if here["layer"] else ()
    found["layers"] = [*catalog.FOLDERS, *(["vault"] if files.vaults else [])]
    if here["q"].strip():
        searched = find.search(company, here["q"], find.Options(HITS, layers))
        found |= {"hits": here.paged(searched.results, 20), "problems": searched.problems}
    else:
        paths = files.stamps()
        order = [*catalog.FOLDERS, "vault"]  # what people wrote comes before the exports of runs
        every = sorted(((_layer(path), path) for path in paths), key=lambda it: (order.index(it[0]), it[1]))
        chosen = [(layer, path) for layer, path in every if here["layer"] in ("", layer)]
        shelf = here.paged(chosen, 30).map(lambda it: (*it, files.load(it[1])))
        found |= {"shelf": shelf, "problems": files.problems}
    path = here["path"]
    return found | {"document": path and file.document(company.root, path, find.read(company, path))}


def _layer(path: str) -> str:
    return next((name for name, folder in catalog.FOLDERS.items() if path.startswith(f"{folder}/")), "vault")
