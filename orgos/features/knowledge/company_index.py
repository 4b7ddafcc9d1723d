"""The company's search index, in `.orgos/search.db`, and which of its documents are stale."""

import json
import sqlite3
from collections.abc import Callable
from typing import Literal, TypeVar

from orgos.core.state.clone import OWN
from orgos.features.knowledge import references
from orgos.features.knowledge.catalog import RUNS, Catalog
from orgos.features.knowledge.search import index, store
from orgos.files.code_stamps import code_stamp

T = TypeVar("T")
Staleness = Literal["expired", "superseded"]


def use(catalog: Catalog, work: Callable[[sqlite3.Connection], T]) -> T:
    """Do `work` on an index that is up to date with the files. The runs are left to `run_exports`."""
    stamps = catalog.stamps()

    def refresh_and_work(db: sqlite3.Connection) -> T:
        index.refresh(db, stamps, catalog.load, apart=RUNS)
        return work(db)

    # Besides its file, a document depends on the zone, the vaults' names and the code that read it.
    # The stamp covers this folder, the search engine and the reader.
    version = f"{catalog.zone} {sorted(catalog.vaults)} {code_stamp(__name__)}"
    return store.use(catalog.root / OWN / "search.db", version, refresh_and_work)


def stale_paths(db: sqlite3.Connection, now: float) -> dict[str, Staleness]:
    """Worked out for each search, since a note expires or is superseded with no change to its own file."""
    stale: dict[str, Staleness] = {}
    for (path,) in db.execute("SELECT path FROM documents WHERE expires <= ?", (now,)):
        stale[path] = "expired"
    for (path,) in db.execute("SELECT path FROM documents WHERE superseded"):
        stale[path] = "superseded"
    rows = db.execute(
        "SELECT path, supersedes FROM documents WHERE supersedes IS NOT NULL AND layer != 'kernel'"
    )
    supersedes = {new: json.loads(old) for new, old in rows}
    # Only these can be retired by another note: the kernel changes only with the founder's consent.
    rows = db.execute("SELECT path FROM documents WHERE layer IN ('inbox', 'library')")
    for path in references.successors(supersedes, (path for (path,) in rows)):
        stale[path] = "superseded"
    return stale
