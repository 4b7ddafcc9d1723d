"""Any text as a query. Nothing that a user types reaches FTS5 as syntax."""

import re
import unicodedata
from itertools import pairwise
from typing import NamedTuple

from orgos.features.knowledge.search.english import SMALL_WORDS
from orgos.features.knowledge.search.periods import Period, find_period
from orgos.features.knowledge.search.terms import stems, terms, words


class Query(NamedTuple):
    terms: list[str]
    pairs: dict[tuple[str, str], int]  # neighbours in the query, and how many words apart they are
    phrases: list[str]  # what was in quotes: a document must have each
    period: Period | None
    mentions: list[str]  # phrases that name the period


def parse_query(text: str) -> Query:
    """Small words count only in a query that has nothing else, such as `what's` or `IT`."""
    plain = " ".join(unicodedata.normalize("NFKC", text).lower().split())
    phrases = [" ".join(terms(quoted)) for quoted in re.findall(r'["“]([^"“”]+)["”]', plain)]
    period, mentions = None, []
    if found := find_period(plain):
        period, written = found
        plain = plain.replace(written, " ", 1)
        mentions = sorted({" ".join(terms(form)) for form in (written, *period.spellings())})
    typed = words(plain, query=True)
    kept = [(at, term) for at, term in enumerate(stems(typed)) if typed[at] not in SMALL_WORDS]
    if not kept and not period:
        kept = list(enumerate(stems(typed)))
    pairs = {(left, right): end - start for (start, left), (end, right) in pairwise(kept) if left != right}
    unique = list(dict.fromkeys(term for _, term in kept))
    return Query(unique, pairs, [phrase for phrase in phrases if phrase], period, mentions)


def any_of(phrases: list[str]) -> str:
    """An FTS5 expression. Terms hold no quotes, since `words` drops them."""
    return "(" + " OR ".join(f'"{phrase}"' for phrase in phrases) + ")"
