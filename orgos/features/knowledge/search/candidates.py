"""The parts that are worth scoring: by their words, their date or their meaning, and within a filter."""

import json
import math
import sqlite3
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from orgos.features.knowledge.search.index import PART_BITS
from orgos.features.knowledge.search.query import Query, any_of

_PARTS_PER_DOCUMENT = 3
_WEIGHT_AT_HALF = math.log(1 + 1)  # `score.rarity` of a word that half the parts have
LATEST_PARTS = 1000  # of a crowded layer, that are weighed for a word which most parts have


class Filter(NamedTuple):
    layers: tuple[str, ...] = ()  # any of
    tags: tuple[str, ...] = ()  # all of
    authors: tuple[str, ...] = ()  # any of
    since: str = ""  # ISO dates, both included
    until: str = ""
    hidden: Iterable[str] = ()  # paths
    crowded_layer: str = ""  # one that grows without end, and is indexed oldest first


class Similar(NamedTuple):
    """A part's nearest passage in meaning."""

    similarity: float
    related: bool  # near enough to be a result with no word in common
    passage: int


class _Condition(NamedTuple):
    """SQL over the table of documents."""

    sql: str = "1"  # true, so that every test can be added with AND
    values: tuple[str | int, ...] = ()

    def also(self, sql: str, *values: str | int) -> "_Condition":
        return _Condition(f"{self.sql} AND {sql}", (*self.values, *values))

    def one_of(self, column: str, choices: Iterable[str]) -> "_Condition":
        # A list goes in as one JSON value, since SQLite limits the number of a statement's parameters.
        return self.also(f"{column} IN (SELECT value FROM json_each(?))", json.dumps(list(choices)))


class Candidates:
    """Each method gives ids of parts, from about `count` documents that pass the filter."""

    def __init__(self, db: sqlite3.Connection, query: Query, only: Filter, count: int) -> None:
        self._db = db
        self._query = query
        self._allowed = _condition(only)
        self._crowded_layer = only.crowded_layer
        self._count = count

    def by_words(self, weights: Mapping[str, float]) -> set[int]:
        # To FTS5 a word in half the parts weighs nothing, and costs the most: ask for it only to fill the list.
        every = self._query.terms + self._query.period_phrases
        rare = [term for term in every if weights.get(term, math.inf) > _WEIGHT_AT_HALF]
        parts = self._matching(rare, self._allowed) if rare else set()
        documents = {part >> PART_BITS for part in parts}
        if rare != every and len(documents) < self._count:
            parts |= self._matching(every, self._without_old_crowd(every))
        return parts

    def by_date(self, dates: Iterable[str]) -> set[int]:
        dated = self._allowed.one_of("date", dates)
        if self._query.terms:
            return self._matching(self._query.terms, dated)
        # The query is only a date, so each document's first part stands for it.
        sql = f"SELECT id << {PART_BITS} FROM documents WHERE {dated.sql} ORDER BY date DESC"
        return self._leading(part for (part,) in self._db.execute(sql, dated.values))

    def by_meaning(self, similar: Mapping[int, Similar]) -> set[int]:
        rows = self._db.execute(f"SELECT id FROM documents WHERE {self._allowed.sql}", self._allowed.values)
        documents = {document for (document,) in rows}
        related = [part for part, near in similar.items() if near.related and part >> PART_BITS in documents]
        return self._leading(sorted(related, key=similar.__getitem__, reverse=True))

    def _without_old_crowd(self, phrases: list[str]) -> _Condition:
        """Weighing all that has a common word would take longer each year, and tell little apart."""
        layer = self._crowded_layer
        if not layer:
            return self._allowed
        crowd = self._allowed.also("layer = ?", layer)
        too_old = list(self._select(phrases, crowd, order=f"terms.rowid DESC LIMIT 1 OFFSET {LATEST_PARTS}"))
        if not too_old:
            return self._allowed
        # Unlike `!=`, these use the index of layers. The test is on the part, so it comes before the join.
        others = "SELECT id FROM documents WHERE layer < ? UNION ALL SELECT id FROM documents WHERE layer > ?"
        is_kept = f"(terms.rowid > ? OR terms.rowid >> {PART_BITS} IN ({others}))"
        return self._allowed.also(is_kept, too_old[0], layer, layer)

    def _matching(self, phrases: list[str], condition: _Condition) -> set[int]:
        # A word in the title counts three times.
        return self._leading(self._select(phrases, condition, order="bm25(terms, 3, 1)"))

    def _select(self, phrases: list[str], condition: _Condition, order: str) -> Iterable[int]:
        required = [any_of([quoted]) for quoted in self._query.phrases]
        expression = " AND ".join([any_of(phrases), *required])
        # CROSS JOIN makes SQLite start from the match.
        sql = (
            f"SELECT terms.rowid FROM terms CROSS JOIN documents ON id = terms.rowid >> {PART_BITS}"
            f" WHERE terms MATCH ? AND {condition.sql} ORDER BY {order}"
        )
        return (part for (part,) in self._db.execute(sql, (expression, *condition.values)))

    def _leading(self, parts: Iterable[int]) -> set[int]:
        """The first few parts of the first documents: a long one cannot crowd out the rest."""
        seen: Counter[int] = Counter()
        chosen = set()
        for part in parts:
            document = part >> PART_BITS
            seen[document] += 1
            if len(seen) > self._count:
                break
            if seen[document] <= _PARTS_PER_DOCUMENT:
                chosen.add(part)
        return chosen


def _condition(only: Filter) -> _Condition:
    condition = _Condition()
    if only.layers:
        condition = condition.one_of("layer", only.layers)
    if only.tags:
        lacks_none = "NOT EXISTS (SELECT value FROM json_each(?) EXCEPT SELECT value FROM json_each(tags))"
        condition = condition.also(lacks_none, json.dumps([tag.casefold() for tag in only.tags]))
    if only.authors:
        condition = condition.one_of("author", map(str.casefold, only.authors))
    if only.since:
        condition = condition.also("date >= ?", only.since)
    if only.until:
        condition = condition.also("date > '' AND date <= ?", only.until)  # an empty date would sort first
    if only.hidden:
        condition = condition.also(
            "path NOT IN (SELECT value FROM json_each(?))", json.dumps(list(only.hidden))
        )
    return condition
