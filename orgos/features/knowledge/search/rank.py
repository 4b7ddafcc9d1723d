"""A search: FTS5 picks the candidates by BM25, and `score` puts them in order."""

import sqlite3
from collections.abc import Mapping
from datetime import date
from typing import NamedTuple

from orgos.features.knowledge.search import score
from orgos.features.knowledge.search.candidates import Candidates, Filter, Similar
from orgos.features.knowledge.search.index import PART_BITS
from orgos.features.knowledge.search.passages import passages
from orgos.features.knowledge.search.query import Query, any_of
from orgos.features.knowledge.search.snippets import snippet

_MIN_CANDIDATES = 50
_CANDIDATES_PER_HIT = 2
_PERIOD_WORD_WEIGHT = 0.1  # in a snippet, so that it shows the date only where it has nothing better


class Hit(NamedTuple):
    path: str
    title: str
    score: float
    snippet: str
    layer: str
    date: str | None


class _ScoredPart(NamedTuple):
    """These are compared as tuples, so that of two equal scores the newer wins."""

    score: float
    date: str
    part: int


def rank(
    db: sqlite3.Connection, query: Query, only: Filter, limit: int, similar: Mapping[int, Similar]
) -> list[Hit]:
    """The best documents, one hit each. `similar` is by part, and empty for a search by keywords alone."""
    search = _Search(db, query, similar)
    best_by_document: dict[int, _ScoredPart] = {}
    for part in search.candidates(only, count=max(_MIN_CANDIDATES, _CANDIDATES_PER_HIT * limit)):
        if scored := search.score_part(part):
            document = part >> PART_BITS
            best_by_document[document] = max(scored, best_by_document.get(document, scored))
    best = sorted(best_by_document.values(), reverse=True)[:limit]
    return [search.hit(scored) for scored in best]


class _Search:
    """One query, with what its words and dates are worth in this index."""

    def __init__(self, db: sqlite3.Connection, query: Query, similar: Mapping[int, Similar]) -> None:
        self._db = db
        self._query = query
        self._similar = similar
        self._statistics = _statistics(db, query)
        self._date_scores = _date_scores(db, query, self._statistics.parts)
        self._period_rarity = 0.0
        if query.period_phrases:
            self._period_rarity = _rarity(db, query.period_phrases, self._statistics.parts)

    def candidates(self, only: Filter, count: int) -> set[int]:
        candidates = Candidates(self._db, self._query, only, count)
        parts = candidates.by_words(self._statistics.weights)
        if self._date_scores:
            parts |= candidates.by_date(self._date_scores)
        if self._similar:
            parts |= candidates.by_meaning(self._similar)
        return parts

    def score_part(self, part: int) -> _ScoredPart | None:
        """None if the part lacks a phrase that was in quotes."""
        head, body, written = self._db.execute(
            "SELECT head, body, date FROM terms, documents WHERE terms.rowid = ? AND id = ?",
            (part, part >> PART_BITS),
        ).fetchone()
        # FTS5 has checked this for candidates found by words, but not for the others.
        if not all(_has_phrase(phrase, head, body) for phrase in self._query.phrases):
            return None
        date_score = self._date_scores.get(written, 0.0)
        if any(_has_phrase(phrase, head, body) for phrase in self._query.period_phrases):
            date_score = max(date_score, self._period_rarity)
        total = score.keyword_score(self._query, self._statistics, head, body)
        total += score.DATE_WEIGHT * date_score
        if part in self._similar:
            total += score.MEANING_WEIGHT * self._similar[part].similarity
        return _ScoredPart(score=round(total, ndigits=4), date=written, part=part)

    def hit(self, scored: _ScoredPart) -> Hit:
        path, title, layer, text, body = self._db.execute(
            "SELECT path, title, layer, text, body FROM documents, parts, terms"
            " WHERE documents.id = ? AND parts.id = ? AND terms.rowid = parts.id",
            (scored.part >> PART_BITS, scored.part),
        ).fetchone()
        period_words = " ".join(self._query.period_phrases).split()
        weights = dict.fromkeys(period_words, _PERIOD_WORD_WEIGHT) | dict(self._statistics.weights)
        near = self._similar.get(scored.part)
        if near and weights.keys().isdisjoint(body.split()):
            text = passages(text)[near.passage]  # found by meaning alone, so no word can place the snippet
        return Hit(
            path=path,
            title=title,
            score=scored.score,
            snippet=snippet(_without_title(text, title), weights),
            layer=layer,
            date=scored.date or None,
        )


def _has_phrase(phrase: str, head: str, body: str) -> bool:
    # The bar keeps a phrase from running on from the title into the text.
    return f" {phrase} " in f" {head} | {body} "


def _rarity(db: sqlite3.Connection, phrases: list[str], total: int) -> float:
    (count,) = db.execute("SELECT count(*) FROM terms WHERE terms MATCH ?", (any_of(phrases),)).fetchone()
    return score.rarity(count, total)


def _statistics(db: sqlite3.Connection, query: Query) -> score.Statistics:
    parts, length = db.execute("SELECT parts, length FROM totals").fetchone()
    return score.Statistics(
        parts=parts,
        mean_length=max(length, 1) / max(parts, 1),
        weights={term: _rarity(db, [term], parts) for term in query.terms},
    )


def _date_scores(db: sqlite3.Connection, query: Query, total: int) -> dict[str, float]:
    """What each date is worth. Like a word, a period counts for more when few documents are in it."""
    if not query.period:
        return {}
    counts = dict(db.execute("SELECT date, count(*) FROM documents WHERE date > '' GROUP BY date"))
    nearness = {day: query.period.nearness(date.fromisoformat(day)) for day in counts}
    in_period = sum(nearness[day] * counts[day] for day in counts)
    weight = score.rarity(in_period, total)
    # With no other word to go by, what was merely written soon after is not an answer.
    return {day: weight * near for day, near in nearness.items() if near == 1 or (near and query.terms)}


def _without_title(text: str, title: str) -> str:
    """The title is shown anyway, so a snippet need not repeat it."""
    first_line, _, rest = text.partition("\n")
    if first_line.strip("# ") == title and rest.strip():
        return rest
    return text
