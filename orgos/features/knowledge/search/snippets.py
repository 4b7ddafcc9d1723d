"""The line of a document that is shown with a result."""

import re
from collections.abc import Collection, Mapping

from orgos.features.knowledge.search.english import BASE_FORMS
from orgos.features.knowledge.search.terms import is_unspaced, learn_stems, terms, words

# Lengths are in characters.
_LENGTH = 240
_LEAD_IN = 40  # shown before the first match
_END_SLACK = 20  # may be given up, so as to end between words
_REACH = _LENGTH - _LEAD_IN - _END_SLACK  # a match this near to the first is sure to be shown
_LONGEST_WORD = 40  # anything longer, such as a URL, may have its match far from its start
_STEM_PREFIX = 4
_MATCHES_PER_TERM = 20


def snippet(text: str, weights: Mapping[str, float]) -> str:
    """One line of the text, from where the weightiest terms stand closest together."""
    text = " ".join(text.split())
    if len(text) <= _LENGTH:
        return text
    start = _start_before(text, _best_match(text, weights))
    end = start + _LENGTH
    if end < len(text):
        earliest = end - _END_SLACK
        end = max(text.rfind(" ", earliest, end + 1), earliest)
    opening = "…" if start > 0 else ""
    closing = "…" if end < len(text) else ""
    return opening + text[start:end] + closing


def _best_match(text: str, weights: Mapping[str, float]) -> int:
    """The position of the match that has the most weight within its reach."""
    matches = _matches(text, weights)

    def weight_from(start: int) -> float:
        reached = {term for position, term in matches if start <= position < start + _REACH}
        return sum(weights[term] for term in reached)

    return max((position for position, _ in matches), key=weight_from, default=0)


def _start_before(text: str, match: int) -> int:
    """A little before the match, at the start of a word if there is one."""
    start = min(match - _LEAD_IN, len(text) - _LENGTH)
    if start <= 0:
        return 0
    space = text.find(" ", start - 1, match)
    return start if space < 0 else space + 1


def _matches(text: str, wanted: Collection[str]) -> list[tuple[int, str]]:
    """Where the first few occurrences of each term are."""
    likely = _likely_chunks(text, wanted)
    learn_stems(words(" ".join(likely)))
    terms_by_chunk = {chunk: set(terms(chunk)).intersection(wanted) for chunk in likely}
    positions: dict[str, list[int]] = {term: [] for term in wanted}
    for chunk in re.finditer(r"[^ ]+", text):
        for term in terms_by_chunk.get(chunk[0], ()):
            positions[term].append(chunk.start() + _offset_in(chunk[0], term))
    return sorted((position, term) for term in wanted for position in positions[term][:_MATCHES_PER_TERM])


def _likely_chunks(text: str, wanted: Collection[str]) -> set[str]:
    """The pieces between spaces that may hold a wanted term."""
    # Stemming every word would cost more than the search did, and a stem keeps its word's first letters.
    # A stem's last letter may not be its word's: `happy` gives `happi`.
    prefixes = {term[:-1][:_STEM_PREFIX] or term for term in wanted}
    prefixes |= {form for form, base in BASE_FORMS.items() if base.startswith(tuple(prefixes))}
    lower = text.lower()
    prefixes = {prefix for prefix in prefixes if prefix in lower}
    chunks = set(text.split(" "))
    likely = {chunk for prefix in prefixes for chunk in chunks if prefix in chunk.lower()}
    # Folding changes other letters, so their prefixes prove nothing.
    return likely | {chunk for chunk in chunks if not chunk.isascii()}


def _offset_in(chunk: str, term: str) -> int:
    if is_unspaced(term[0]) or len(chunk) > _LONGEST_WORD:
        return max(chunk.lower().find(term), 0)
    return 0
