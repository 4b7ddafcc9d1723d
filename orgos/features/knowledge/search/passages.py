"""Cutting text: into parts for the index, passages for embeddings, and a snippet for the reader."""

import re
from collections.abc import Iterator, Mapping

from orgos.features.knowledge.search.english import BASE_FORMS
from orgos.features.knowledge.search.terms import is_unspaced, learn, terms, words

_PART = 8000  # characters; bounds the work that one result costs, however long its document
_PASSAGE = 420
_SNIPPET = 240


def cut(text: str, size: int) -> Iterator[str]:
    """Pieces of at most `size` characters, ending at a line, else a sentence, else a word."""
    start = 0
    while len(text) - start > size:
        ends = (text.rfind(mark, start + size // 2, start + size) for mark in ("\n", ". ", "。", " "))
        end = next((at + 1 for at in ends if at >= 0), start + size)
        yield text[start:end]
        start = end
    yield text[start:]


def parts(text: str) -> list[str]:
    """The rows of the index for one document; an empty one still has a row, for its title."""
    return list(cut(text, _PART))


def passages(part: str) -> list[str]:
    """Pieces of a few sentences: the embedding of anything longer blurs its topics."""
    return [piece.strip() for piece in cut(" \n".join(filter(None, part.splitlines())), _PASSAGE)]


def snippet(text: str, weights: Mapping[str, float]) -> str:
    """One line of the text, from where the weightiest terms stand closest together."""
    text = " ".join(text.split())
    if len(text) <= _SNIPPET:
        return text
    found = _places(text, weights)

    def worth(place: int) -> float:
        return sum(weights[t] for t in {term for at, term in found if place <= at < place + _SNIPPET - 60})

    first = max((at for at, _ in found), key=worth, default=0)
    start = max(0, min(first - 40, len(text) - _SNIPPET))
    if start:
        start = text.find(" ", start - 1, first) + 1 or start
    end = start + _SNIPPET
    if end < len(text):
        end = max(text.rfind(" ", end - 20, end + 1), end - 20)
    return ("…" if start > 0 else "") + text[start:end] + ("…" if end < len(text) else "")


def _places(text: str, weights: Mapping[str, float]) -> list[tuple[int, str]]:
    """Where the first few occurrences of each term are."""
    # Stemming every word would cost more than the search did, and a stem keeps its word's first letters.
    starts = {term[:-1][:4] or term for term in weights}
    starts |= {form for form, base in BASE_FORMS.items() if base.startswith(tuple(starts))}
    lower = text.lower()
    starts = {start for start in starts if start in lower}
    likely = {chunk for start in starts for chunk in set(text.split(" ")) if start in chunk.lower()}
    likely |= set() if text.isascii() else {chunk for chunk in text.split(" ") if not chunk.isascii()}
    learn(words(" ".join(likely)))
    chunks = {chunk: weights.keys() & terms(chunk) for chunk in likely}
    places: dict[str, list[int]] = {term: [] for term in weights}
    for match in re.finditer(r"[^ ]+", text):
        for term in chunks.get(match[0], ()):
            within = match[0].lower().find(term) if is_unspaced(term[0]) or len(match[0]) > 40 else 0
            places[term].append(match.start() + max(within, 0))
    return sorted((at, term) for term, found in places.items() for at in found[:20])
