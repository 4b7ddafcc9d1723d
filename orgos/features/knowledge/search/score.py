"""How well one part of a document answers a query.

BM25 over the whole part says what it is about. Two more measures say whether the words belong together:
the best short passage, and words that are neighbours in the query being neighbours in the text.
"""

import math
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from orgos.features.knowledge.search.query import Query

# Round numbers on a plateau: a third more or less of any one moves benchmarks/retrieval.py by under a point.
_WHOLE_WEIGHT = 0.45
_PASSAGE_WEIGHT = 0.75
_PAIR_WEIGHT = 0.3
_HEADING_WEIGHT = 0.3
DATE_WEIGHT = 2.5
MEANING_WEIGHT = 7.0

_SATURATION = 1.2  # BM25's k1: the lower it is, the less that a repeated word adds
_LENGTH_PENALTY = 0.75  # BM25's b
_PASSAGE_SATURATION = 0.6
_PASSAGE_WORDS = 60
_PRESENCE = 0.7  # a word that every document has still tells one passage from another

_Matches = list[tuple[int, str]]  # the position and the term, for each occurrence of a query's term


class Statistics(NamedTuple):
    parts: int
    mean_length: float
    weights: Mapping[str, float]  # of each term of the query


def rarity(count: float, total: int) -> float:
    """Inverse document frequency. FTS5's own is zero for a word in half the documents, however few."""
    return math.log(1 + (max(total - count, 0) + 0.5) / (count + 0.5))


def keyword_score(query: Query, statistics: Statistics, head: str, body: str) -> float:
    """`head` and `body` are terms, as the index holds them."""
    body_terms = body.split()
    weights = statistics.weights
    matches = [(position, term) for position, term in enumerate(body_terms) if term in weights]
    heading = sum(weights[term] for term in weights.keys() & head.split())
    return (
        _WHOLE_WEIGHT * _bm25(matches, len(body_terms), statistics)
        + _PASSAGE_WEIGHT * _best_passage(matches, weights)
        + _PAIR_WEIGHT * _neighbours(matches, query, weights)
        + _HEADING_WEIGHT * heading
    )


def _bm25(matches: _Matches, length: int, statistics: Statistics) -> float:
    damping = _SATURATION * (1 - _LENGTH_PENALTY + _LENGTH_PENALTY * length / statistics.mean_length)
    counts = Counter(term for _, term in matches)
    return sum(
        statistics.weights[term] * count * (_SATURATION + 1) / (count + damping)
        for term, count in counts.items()
    )


def _best_passage(matches: _Matches, weights: Mapping[str, float]) -> float:
    """Slide a window over the matches, and keep its highest score."""
    counts = dict.fromkeys(weights, 0)
    best = 0.0
    score = 0.0
    oldest = 0  # the first match that is still in the window
    for position, term in matches:
        counts[term] += 1
        score += (weights[term] + _PRESENCE) * _gain(counts[term])
        while matches[oldest][0] <= position - _PASSAGE_WORDS:
            leaving = matches[oldest][1]
            score -= (weights[leaving] + _PRESENCE) * _gain(counts[leaving])
            counts[leaving] -= 1
            oldest += 1
        best = max(best, score)
    return best


def _gain(count: int) -> float:
    """What a term's latest occurrence in a passage adds, now that it has so many."""
    return _saturated(count) - _saturated(count - 1)


def _saturated(count: int) -> float:
    """BM25's curve: 1 for one occurrence, and less and less for each further one."""
    return count * (_PASSAGE_SATURATION + 1) / (count + _PASSAGE_SATURATION)


def _neighbours(matches: _Matches, query: Query, weights: Mapping[str, float]) -> float:
    """The weight of the query's pairs that stand about as close together in the text."""
    last_seen: dict[str, int] = {}
    close_pairs = set()
    for position, term in matches:
        for (left, right), apart in query.pairs.items():
            if right == term and left in last_seen and position - last_seen[left] <= apart + 1:
                close_pairs.add((left, right))
        last_seen[term] = position
    return sum(max(weights[left], weights[right]) + _PRESENCE for left, right in close_pairs)
