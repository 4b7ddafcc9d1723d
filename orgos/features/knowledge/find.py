"""`kb search`: bring the index level with the files, leave out what is stale, and rank."""

import json
import sqlite3
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from orgos.core.company import Company
from orgos.core.state.clone import OWN
from orgos.features.knowledge import catalog, exports, notes
from orgos.features.knowledge.catalog import Catalog
from orgos.features.knowledge.search import index, store, terms
from orgos.features.knowledge.search.candidates import Filter, Similar
from orgos.features.knowledge.search.query import parse_query
from orgos.features.knowledge.search.rank import rank
from orgos.features.knowledge.settings import Settings
from orgos.files import records, times
from orgos.files.code_stamps import code_stamp
from orgos.files.errors import OrgosError, Problem, unknown

if TYPE_CHECKING:
    from orgos.features.knowledge.search.semantic import Progress

T = TypeVar("T")
DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
QUERY_LIMIT = 2000


class Options(NamedTuple):
    limit: int = 10
    layers: tuple[str, ...] = ()  # any of; a vault goes by its name, and all of them by `vault`
    tags: tuple[str, ...] = ()  # all of
    author: str = ""
    since: str = ""  # a date, or a duration back from now
    until: str = ""
    stale: bool = False  # also expired and superseded notes
    semantic: bool | None = None  # None: if company.yaml names a model


class Result(NamedTuple):
    path: str
    title: str
    score: float
    snippet: str
    layer: str
    date: str | None
    stale: str | None  # expired or superseded


class Found(NamedTuple):
    results: list[Result]
    problems: list[Problem]  # what could not be searched

    def as_json(self) -> list[dict[str, Any]]:
        return [result._asdict() for result in self.results]


def search(company: Company, query: str, options: Options, progress: "Progress" = iter) -> Found:
    """The best documents first. Call it outside the company's lock, which it takes only for a moment."""
    if len(query) > QUERY_LIMIT:
        raise OrgosError(f"the query is over the limit of {QUERY_LIMIT:,} characters. Use its key words.")
    with company.read() as snap:
        files, settings = Catalog(snap), snap.config(Settings)
        finished = exports.finished_runs(snap)
    files.problems += exports.runs(company.root, files.zone, finished)
    files.problems += [problem for problem in settings.problems if problem not in files.problems]
    chosen = settings.record or Settings()
    files.problems += exports.conversations(company.root, files.zone, chosen.conversations)
    only, parsed = _filter(files, options), parse_query(query)
    semantic = bool(chosen.embedding_model) if options.semantic is None else options.semantic
    model = chosen.embedding_model or DEFAULT_MODEL

    def work(db: sqlite3.Connection) -> Found:
        problems, similar = list(files.problems), {}
        try:
            similar = _by_meaning(db, files, model, query, progress) if semantic else {}
        except OrgosError as error:
            if options.semantic:
                raise
            problems.append(
                Problem("embedding_model", None, "warning", f"{error} Searched by keywords alone.")
            )
        db.execute("BEGIN")  # one view, whatever another search is indexing
        stale = stale_paths(db, files.now)
        hits = rank(db, parsed, only._replace(hidden=() if options.stale else stale), options.limit, similar)
        problems += [Problem(path, None, "warning", why) for path, why in index.left_out(db).items()]
        return Found([Result(*hit, stale.get(hit.path)) for hit in hits], problems)

    return with_index(files, work)


def read(company: Company, path: str) -> str:
    """The text of a document that search covers, as search has it: of a kernel file, the sealed one."""
    with company.read() as snap:
        files = Catalog(snap)
    keys = files.stamps()
    if path not in keys:
        raise OrgosError("is not in the knowledge base. Find a path with: orgos kb search", path)
    return files.text(path)


def with_index(files: Catalog, work: Callable[[sqlite3.Connection], T]) -> T:
    """Do `work` on an index that is level with the files."""
    keys = files.stamps()
    code = [code_stamp(module.__name__) for module in (catalog, notes, index, terms)]

    def level(db: sqlite3.Connection) -> T:
        index.refresh(db, keys, files.load)
        return work(db)

    return store.use(files.root / OWN / "search.db", f"{files.zone} {sorted(files.vaults)} {code}", level)


def stale_paths(db: sqlite3.Connection, now: float) -> dict[str, str]:
    sql = "SELECT path, superseded FROM documents WHERE expires <= ? OR superseded"
    stale = {path: "superseded" if superseded else "expired" for path, superseded in db.execute(sql, (now,))}
    rows = db.execute(
        "SELECT path, supersedes FROM documents WHERE supersedes IS NOT NULL AND layer != 'kernel'"
    )
    paths = (path for (path,) in db.execute("SELECT path FROM documents WHERE layer IN ('inbox', 'library')"))
    return stale | dict.fromkeys(
        notes.successors({new: json.loads(old) for new, old in rows}, paths), "superseded"
    )


def _filter(files: Catalog, options: Options) -> Filter:
    vaults = {name.casefold(): (catalog.VAULT + name,) for name in files.vaults}
    known = vaults | {catalog.VAULT + name: layer for name, layer in vaults.items()}
    known["vault"] = sum(vaults.values(), ()) or ("vault",)
    known |= {layer: (layer,) for layer in catalog.FOLDERS}
    for layer in options.layers:
        if layer.casefold() not in known:
            raise OrgosError(unknown("layer", layer, (*catalog.FOLDERS, "vault", *vaults)))

    def day(written: str, name: str) -> str:
        if not written:
            return ""
        when = records.convert(records.Deadline, written, name)
        return times.show(when.back(files.zone, files.now), files.zone, "%Y-%m-%d")

    layers = tuple(found for layer in options.layers for found in known[layer.casefold()])
    role = files.team.roles.get(files.team.find(options.author) or "")
    authors = (
        (role.id, role.name, *role.header.aliases) if role else ((options.author,) if options.author else ())
    )
    return Filter(
        layers, notes.tags(options.tags), authors, day(options.since, "since"), day(options.until, "until")
    )


def _by_meaning(
    db: sqlite3.Connection, files: Catalog, model: str, query: str, progress: "Progress"
) -> dict[int, Similar]:
    try:
        from orgos.features.knowledge.search import semantic
    except ImportError:
        raise OrgosError(
            "search by meaning needs fastembed. Install orgos with its `semantic` extra."
        ) from None
    folder = (files.root / model).resolve()
    name = str(folder) if folder.is_dir() else model
    try:
        semantic.load_model(name)
    except Exception as error:  # the hub's client, the tokenizer and ONNX each have errors of their own
        raise OrgosError(
            f"the model {model} cannot be loaded ({error}). Check its name and the network."
        ) from None
    if not semantic.can_read(name, query):
        return {}
    semantic.embed_missing(db, name, progress)
    return semantic.similar_parts(db, name, query) if terms.words(query) else {}
