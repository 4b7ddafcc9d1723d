"""`kb search`: bring the index up to date, leave out what is stale, and rank."""

import sqlite3
from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple, TypedDict

from orgos.core.company import Company
from orgos.features.knowledge import company_index, notes, run_exports
from orgos.features.knowledge.catalog import FOLDERS, VAULT_PREFIX, Catalog
from orgos.features.knowledge.company_index import Staleness
from orgos.features.knowledge.search import index, terms
from orgos.features.knowledge.search.candidates import Filter, Similar
from orgos.features.knowledge.search.query import parse_query
from orgos.features.knowledge.search.rank import Hit, rank
from orgos.features.knowledge.settings import Settings
from orgos.files import paths, records
from orgos.files.errors import OrgosError, Problem, unknown

if TYPE_CHECKING:
    from orgos.features.knowledge.search.semantic import Progress

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
QUERY_LIMIT = 2000  # characters
_EVERY_VAULT = "vault"


class Options(NamedTuple):
    limit: int = 10
    layers: tuple[str, ...] = ()  # any of; a vault goes by its name, and all of them by `vault`
    tags: tuple[str, ...] = ()  # all of
    author: str = ""
    since: str = ""  # a date, or a duration back from now
    until: str = ""
    stale: bool = False  # also expired and superseded notes
    semantic: bool | None = None  # None: if company.yaml names a model


class ResultJson(TypedDict):
    path: str
    title: str
    score: float
    snippet: str
    layer: str
    date: str | None
    stale: Staleness | None


class Result(NamedTuple):
    path: str
    title: str
    score: float
    snippet: str
    layer: str
    date: str | None
    stale: Staleness | None

    def as_json(self) -> ResultJson:
        return ResultJson(
            path=self.path,
            title=self.title,
            score=self.score,
            snippet=self.snippet,
            layer=self.layer,
            date=self.date,
            stale=self.stale,
        )


class Found(NamedTuple):
    results: list[Result]
    problems: list[Problem]  # what could not be searched

    def as_json(self) -> list[ResultJson]:
        return [result.as_json() for result in self.results]


def search(company: Company, query: str, options: Options, progress: "Progress" = iter) -> Found:
    """The best documents first. Call it outside the company's lock, which it takes only for a moment."""
    if len(query) > QUERY_LIMIT:
        raise OrgosError(f"the query is over the limit of {QUERY_LIMIT:,} characters. Use its key words.")
    catalog, settings = _catalog_with_exports(company)
    only = _filter(catalog, options)
    use_meaning = options.semantic
    if use_meaning is None:
        use_meaning = bool(settings.embedding_model)
    model = settings.embedding_model or DEFAULT_MODEL

    def search_index(db: sqlite3.Connection) -> Found:
        not_exported = run_exports.catch_up(company, catalog, db)
        problems = [*catalog.problems, *not_exported]
        similar: Mapping[int, Similar] = {}
        try:
            if use_meaning:
                similar = _similar_parts(db, catalog, model, query, progress)
        except OrgosError as error:
            if options.semantic:  # it was asked for by name, so keywords are no answer
                raise
            problems.append(
                Problem("embedding_model", None, "warning", f"{error} Searched by keywords alone.")
            )
        db.execute("BEGIN")  # one view, whatever another search is indexing
        stale = company_index.stale_paths(db, catalog.now)
        hidden = () if options.stale else stale
        hits = rank(db, parse_query(query), only._replace(hidden=hidden), options.limit, similar)
        problems += [Problem(path, None, "warning", why) for path, why in index.left_out(db).items()]
        return Found(results=[_result(hit, stale.get(hit.path)) for hit in hits], problems=problems)

    return company_index.use(catalog, search_index)


def read(company: Company, path: str) -> str:
    """The text of a document that search covers, as search has it: of a kernel file, the sealed one."""
    with company.read() as snap:
        catalog = Catalog(snap)
    # Only a path that search itself lists is read, so no other file can be asked for by name.
    if not catalog.has(path):
        raise OrgosError("is not in the knowledge base. Find a path with: orgos kb search", path)
    return catalog.text(path)


def _result(hit: Hit, stale: Staleness | None) -> Result:
    return Result(
        path=hit.path,
        title=hit.title,
        score=hit.score,
        snippet=hit.snippet,
        layer=hit.layer,
        date=hit.date,
        stale=stale,
    )


def _catalog_with_exports(company: Company) -> tuple[Catalog, Settings]:
    """The catalog, once the new conversations have been written out as files for it to find."""
    with company.read() as snap:
        catalog = Catalog(snap)
        settings_file = snap.config(Settings)
    catalog.problems += [problem for problem in settings_file.problems if problem not in catalog.problems]
    settings = settings_file.record or Settings()
    if settings.conversations:
        from orgos.features.knowledge import conversation_exports

        catalog.problems += conversation_exports.export(company.root, catalog.zone, settings.conversations)
    return catalog, settings


def _filter(catalog: Catalog, options: Options) -> Filter:
    return Filter(
        layers=_layers(catalog, options.layers),
        tags=notes.split_tags(options.tags),
        authors=_author_names(catalog, options.author),
        since=_day(catalog, options.since, option="since"),
        until=_day(catalog, options.until, option="until"),
        crowded_layer="runs",
    )


def _layers(catalog: Catalog, names: tuple[str, ...]) -> tuple[str, ...]:
    """The index's layers that these names stand for."""
    vaults = {name.casefold(): VAULT_PREFIX + name for name in catalog.vaults}
    layers_by_name: dict[str, tuple[str, ...]] = {name: (layer,) for name, layer in vaults.items()}
    layers_by_name |= {VAULT_PREFIX + name: (layer,) for name, layer in vaults.items()}
    # With no vaults it must match nothing, and no layers at all would match everything.
    layers_by_name[_EVERY_VAULT] = tuple(vaults.values()) or (_EVERY_VAULT,)
    # These come last, so a vault named like a layer is reached only as vault:NAME.
    layers_by_name |= {layer: (layer,) for layer in FOLDERS}
    for name in names:
        if name.casefold() not in layers_by_name:
            raise OrgosError(unknown("layer", name, (*FOLDERS, _EVERY_VAULT, *vaults)))
    return tuple(layer for name in names for layer in layers_by_name[name.casefold()])


def _author_names(catalog: Catalog, author: str) -> tuple[str, ...]:
    """A role may have signed with any of its names."""
    role_id = catalog.team.find(author) or ""
    if role := catalog.team.roles.get(role_id):
        return (role.id, role.name, *role.header.aliases)
    return (author,) if author else ()


def _day(catalog: Catalog, written: str, *, option: str) -> str:
    if not written:
        return ""
    when = records.convert(records.Deadline, written, option)
    return notes.day(when.back(catalog.zone, catalog.now), catalog.zone)


def _similar_parts(
    db: sqlite3.Connection, catalog: Catalog, model: str, query: str, progress: "Progress"
) -> dict[int, Similar]:
    try:
        from orgos.features.knowledge.search import semantic
    except ImportError:
        raise OrgosError(
            "search by meaning needs fastembed. Install orgos with its `semantic` extra."
        ) from None
    # The setting is either a folder, from the company's root, or a model's name on the hub.
    folder = paths.resolve(catalog.root / model)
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
