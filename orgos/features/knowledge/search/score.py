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
WHOLE, PASSAGE, PAIR, HEADING, DATE, MEANING = 0.45, 0.75, 0.3, 0.3, 2.5, 7.0
_WINDOW = 60  # words in a passage
_PRESENCE = 0.7  # a word that every document has still tells one passage from another


class Statistics(NamedTuple):
    parts: int
    mean_length: float
    weights: Mapping[str, float]  # of each term of the query


def rarity(count: float, total: int) -> float:
    """Inverse document frequency. FTS5's own is zero for a word in half the documents, however few."""
    return math.log(1 + (max(total - count, 0) + 0.5) / (count + 0.5))


def keyword_score(query: Query, known: Statistics, head: str, body: str) -> float:
    """`head` and `body` are terms, as the index holds them."""
    found = body.split()
    weights = known.weights
    places = [(at, term) for at, term in enumerate(found) if term in weights]
    damping = 1.2 * (0.25 + 0.75 * len(found) / known.mean_length)
    counts = Counter(term for _, term in places)
    whole = sum(weights[term] * count * 2.2 / (count + damping) for term, count in counts.items())
    heading = sum(weights[term] for term in weights.keys() & head.split())
    return (
        WHOLE * whole
        + PASSAGE * _best_passage(places, weights)
        + PAIR * _neighbours(places, query, weights)
        + HEADING * heading
    )


def _best_passage(places: list[tuple[int, str]], weights: Mapping[str, float]) -> float:
    def worth(count: int) -> float:
        return count * 1.6 / (count + 0.6)

    counts = dict.fromkeys(weights, 0)
    best = score = 0.0
    first = 0
    for at, term in places:
        counts[term] += 1
        score += (weights[term] + _PRESENCE) * (worth(counts[term]) - worth(counts[term] - 1))
        while places[first][0] <= at - _WINDOW:
            gone = places[first][1]
            counts[gone] -= 1
            score -= (weights[gone] + _PRESENCE) * (worth(counts[gone] + 1) - worth(counts[gone]))
            first += 1
        best = max(best, score)
    return best


def _neighbours(places: list[tuple[int, str]], query: Query, weights: Mapping[str, float]) -> float:
    last: dict[str, int] = {}
    met = set()
    for at, term in places:
        for (left, right), apart in query.pairs.items():
            if right == term and left in last and at - last[left] <= apart + 1:
                met.add((left, right))
        last[term] = at
    return sum(max(weights[left], weights[right]) + _PRESENCE for left, right in met)
