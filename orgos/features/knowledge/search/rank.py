"""A search: FTS5 picks the candidates by BM25, and `score` puts them in order."""

import json
import math
import sqlite3
from collections import Counter
from collections.abc import Iterable, Mapping
from datetime import date
from typing import NamedTuple

from orgos.features.knowledge.search import score
from orgos.features.knowledge.search.index import PART_BITS
from orgos.features.knowledge.search.passages import passages, snippet
from orgos.features.knowledge.search.query import Query, any_of

_CANDIDATES = 50
_PARTS_A_DOCUMENT = 3


class Filter(NamedTuple):
    layers: tuple[str, ...] = ()  # any of
    tags: tuple[str, ...] = ()  # all of
    authors: tuple[str, ...] = ()  # any of
    since: str = ""  # ISO dates, both included
    until: str = ""
    hidden: Iterable[str] = ()  # paths


class Similar(NamedTuple):
    """A part's nearest passage in meaning."""

    similarity: float
    related: bool  # near enough to be a result with no word in common
    passage: int


class Hit(NamedTuple):
    path: str
    title: str
    score: float
    snippet: str
    layer: str
    date: str | None


def rank(
    db: sqlite3.Connection, query: Query, only: Filter, limit: int, similar: Mapping[int, Similar]
) -> list[Hit]:
    """The best documents, one hit each. `similar` is by part, and empty for a search by keywords alone."""
    known = _statistics(db, query)
    dates = _date_scores(db, query, known.parts)
    mention = score.rarity(_count(db, any_of(query.mentions)), known.parts) if query.mentions else 0.0
    best: dict[int, tuple[float, str, int]] = {}
    for part in _candidates(db, query, known, only, max(_CANDIDATES, 2 * limit), dates, similar):
        head, body, written = db.execute(
            "SELECT head, body, date FROM terms, documents WHERE terms.rowid = ? AND id = ?",
            (part, part >> PART_BITS),
        ).fetchone()
        if not all(_has(phrase, head, body) for phrase in query.phrases):
            continue
        mentioned = any(_has(phrase, head, body) for phrase in query.mentions)
        total = score.keyword_score(query, known, head, body)
        total += score.DATE * max(dates.get(written, 0.0), mention if mentioned else 0.0)
        total += score.MEANING * similar[part].similarity if part in similar else 0.0
        scored = (round(total, 4), written, part)  # of equals, the newer comes first
        best[part >> PART_BITS] = max(scored, best.get(part >> PART_BITS, scored))
    weights = {term: 0.1 for phrase in query.mentions for term in phrase.split()} | dict(known.weights)
    top = sorted(best.values(), reverse=True)[:limit]
    return [_hit(db, part, total, weights, similar.get(part)) for total, _, part in top]


def _has(phrase: str, head: str, body: str) -> bool:
    return f" {phrase} " in f" {head} | {body} "


def _count(db: sqlite3.Connection, expression: str) -> int:
    return int(db.execute("SELECT count(*) FROM terms WHERE terms MATCH ?", (expression,)).fetchone()[0])


def _statistics(db: sqlite3.Connection, query: Query) -> score.Statistics:
    parts, length = db.execute("SELECT total(parts), total(length) FROM documents").fetchone()
    weights = {term: score.rarity(_count(db, any_of([term])), parts) for term in query.terms}
    return score.Statistics(int(parts), max(length, 1) / max(parts, 1), weights)


def _date_scores(db: sqlite3.Connection, query: Query, total: int) -> dict[str, float]:
    """What each date is worth. Like a word, a period counts for more when few documents are in it."""
    if not query.period:
        return {}
    counts = dict(db.execute("SELECT date, count(*) FROM documents WHERE date > '' GROUP BY date"))
    near = {day: query.period.nearness(date.fromisoformat(day)) for day in counts}
    weight = score.rarity(sum(near[day] * counts[day] for day in counts), total)
    # With no other word to go by, what was merely written soon after is not an answer.
    return {day: weight * value for day, value in near.items() if value == 1 or (value and query.terms)}


def _candidates(
    db: sqlite3.Connection,
    query: Query,
    known: score.Statistics,
    only: Filter,
    count: int,
    dates: Mapping[str, float],
    similar: Mapping[int, Similar],
) -> set[int]:
    where, values = _conditions(only)
    values["dates"] = json.dumps(list(dates))
    dated = f"{where} AND date IN (SELECT value FROM json_each(:dates))"

    def matching(phrases: list[str], where: str) -> set[int]:
        expression = " AND ".join([any_of(phrases), *(any_of([phrase]) for phrase in query.phrases)])
        sql = (
            f"SELECT terms.rowid FROM terms CROSS JOIN documents ON id = terms.rowid >> {PART_BITS}"
            f" WHERE terms MATCH :match AND {where} ORDER BY bm25(terms, 3, 1)"
        )
        return _first((part for (part,) in db.execute(sql, values | {"match": expression})), count)

    # To FTS5 a word in half the parts weighs nothing, and costs the most: ask for it only to fill the list.
    every = query.terms + query.mentions
    telling = [term for term in every if known.weights.get(term, math.inf) > math.log(2)]
    found = matching(telling, where) if telling else set()
    if telling != every and len({part >> PART_BITS for part in found}) < count:
        found |= matching(every, where)
    if dates and query.terms:
        found |= matching(query.terms, dated)
    elif dates:
        sql = f"SELECT id << {PART_BITS} FROM documents WHERE {dated} ORDER BY date DESC"
        found |= _first((part for (part,) in db.execute(sql, values)), count)
    if similar:
        allowed = {number for (number,) in db.execute(f"SELECT id FROM documents WHERE {where}", values)}
        related = [part for part, near in similar.items() if near.related and part >> PART_BITS in allowed]
        found |= _first(sorted(related, key=similar.__getitem__, reverse=True), count)
    return found


def _first(parts: Iterable[int], count: int) -> set[int]:
    """The leading parts of the first `count` documents: a long one cannot crowd out the rest."""
    documents: Counter[int] = Counter()
    chosen = set()
    for part in parts:
        documents[part >> PART_BITS] += 1
        if len(documents) > count:
            break
        if documents[part >> PART_BITS] <= _PARTS_A_DOCUMENT:
            chosen.add(part)
    return chosen


def _conditions(only: Filter) -> tuple[str, dict[str, str]]:
    values = {
        "layers": json.dumps(only.layers),
        "tags": json.dumps([tag.casefold() for tag in only.tags]),
        "authors": json.dumps([author.casefold() for author in only.authors]),
        "since": only.since,
        "until": only.until,
        "hidden": json.dumps(list(only.hidden)),
    }
    tests = {
        "layers": "layer IN (SELECT value FROM json_each(:layers))",
        "tags": "NOT EXISTS (SELECT value FROM json_each(:tags) EXCEPT SELECT value FROM json_each(tags))",
        "authors": "author IN (SELECT value FROM json_each(:authors))",
        "since": "date >= :since",
        "until": "date > '' AND date <= :until",
        "hidden": "path NOT IN (SELECT value FROM json_each(:hidden))",
    }
    return " AND ".join(["1", *(test for name, test in tests.items() if getattr(only, name))]), values


def _hit(
    db: sqlite3.Connection, part: int, total: float, weights: Mapping[str, float], near: Similar | None
) -> Hit:
    path, title, layer, written, text, body = db.execute(
        "SELECT path, title, layer, date, text, body FROM documents, parts, terms"
        " WHERE documents.id = ? AND parts.id = ? AND terms.rowid = parts.id",
        (part >> PART_BITS, part),
    ).fetchone()
    if near and weights.keys().isdisjoint(body.split()):
        text = passages(text)[near.passage]
    first, _, rest = text.partition("\n")
    text = rest if first.strip("# ") == title and rest.strip() else text  # the title is shown anyway
    return Hit(path, title, total, snippet(text, weights), layer, written or None)
