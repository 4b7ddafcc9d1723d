"""Any text as a query. Nothing that a user types reaches FTS5 as syntax."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from orgos.features.knowledge.search.english import SMALL_WORDS
from orgos.features.knowledge.search.periods import Period, find_period
from orgos.features.knowledge.search.terms import stems, terms, words

_QUOTED = r'["“]([^"“”]+)["”]'


class Query(NamedTuple):
    terms: list[str]
    pairs: dict[tuple[str, str], int]  # neighbours in the query, and how many words apart they are
    phrases: list[str]  # what was in quotes: a document must have each
    period: Period | None
    period_phrases: list[str]  # the ways in which a text may name the period


def parse_query(text: str) -> Query:
    """Small words count only in a query that has nothing else, such as `what's` or `IT`."""
    plain = " ".join(unicodedata.normalize("NFKC", text).lower().split())
    phrases = [_phrase(quoted) for quoted in re.findall(_QUOTED, plain)]
    period = None
    period_phrases = []
    if named := find_period(plain):
        period, wording = named
        # The period is scored by itself, so its words are not terms as well.
        plain = plain.replace(wording, " ", 1)
        period_phrases = sorted({_phrase(spelling) for spelling in (wording, *period.spellings())})
    typed = words(plain, query=True)
    every_term = list(enumerate(stems(typed)))
    kept = [(position, term) for position, term in every_term if typed[position] not in SMALL_WORDS]
    if not kept and not period:
        kept = every_term
    pairs = {(left, right): end - start for (start, left), (end, right) in pairwise(kept) if left != right}
    return Query(
        terms=list(dict.fromkeys(term for _, term in kept)),
        pairs=pairs,
        phrases=[phrase for phrase in phrases if phrase],
        period=period,
        period_phrases=period_phrases,
    )


def any_of(phrases: Iterable[str]) -> str:
    """An FTS5 expression. Terms hold no quotes, since `words` drops them."""
    return "(" + " OR ".join(f'"{phrase}"' for phrase in phrases) + ")"


def _phrase(text: str) -> str:
    """The text as it would stand in the index."""
    return " ".join(terms(text))
