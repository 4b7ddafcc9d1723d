"""Whether two texts say the same thing, judged by the words and the word pairs that they share."""

import zlib
from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, pairwise

from orgos.features.knowledge.search.english import SMALL_WORDS
from orgos.features.knowledge.search.terms import stems, words

_SAME_SHARE = 0.7  # of all the hashes that either text has
_CONTAINED_SHARE = 0.95  # of all the hashes that the new text has
_MIN_CONTAINED_HASHES = 15  # a shorter text may be inside a long one by chance
_RELATED_SHARE = 0.3  # of the new text's words
_MIN_RELATED_WORDS = 2  # one word is chance
_SKETCH_HASHES = 6  # a text's lowest, which stand for it in the search for duplicates
_KEY_HASHES = 2  # of the sketch, which two texts must share to be compared
_COMPARED_PER_KEY = 10  # bounds the work where many texts share a key, as those from one template do
_NEGATIONS = frozenset({"not", "no"})  # small words, but they turn a claim into its opposite


def fingerprint(text: str) -> Sequence[int]:
    """Hashes of the text's words and word pairs, in ascending order."""
    every_word = words(text)
    telling = [word for word in every_word if word not in SMALL_WORDS or word in _NEGATIONS]
    terms = stems(telling or every_word)
    pairs = map(" ".join, pairwise(terms))
    return array("L", sorted({zlib.crc32(piece.encode()) for piece in (*terms, *pairs)}))


def repeats(new: Sequence[int], old: Sequence[int]) -> bool:
    """Whether the new text is the old one again, or a piece of it. Both are given as their fingerprints."""
    if _are_same(new, old):
        return True
    if len(new) < _MIN_CONTAINED_HASHES:
        return False
    shared = len(set(new).intersection(old))
    return shared >= _CONTAINED_SHARE * len(new)


def is_related(new: str, old: str) -> bool:
    """Whether the old text has enough of the new one's words to be on its subject."""
    new_terms = _telling_terms(new)
    shared = new_terms & _telling_terms(old)
    return len(shared) >= max(_MIN_RELATED_WORDS, _RELATED_SHARE * len(new_terms))


def duplicates(texts: Iterable[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    """Each named text that is the same as an earlier one, with that one's name.

    Only texts that share two of their lowest hashes are compared, so the work grows with their number and
    not its square. About one pair in a hundred at the very edge of sameness is missed for that.
    """
    originals: dict[str, Sequence[int]] = {}
    names_by_key: dict[tuple[int, ...], list[str]] = {}
    for name, text in texts:
        hashes = fingerprint(text)
        keys = list(combinations(hashes[:_SKETCH_HASHES], min(_KEY_HASHES, len(hashes))))
        earlier = dict.fromkeys(
            other for key in keys for other in names_by_key.get(key, ())[-_COMPARED_PER_KEY:]
        )
        if original := next((other for other in earlier if _are_same(hashes, originals[other])), None):
            yield name, original
            continue
        originals[name] = hashes
        for key in keys:
            names_by_key.setdefault(key, []).append(name)


def _are_same(one: Sequence[int], other: Sequence[int]) -> bool:
    shared = len(set(one).intersection(other))
    in_either = len(one) + len(other) - shared
    return shared > 0 and shared >= _SAME_SHARE * in_either


def _telling_terms(text: str) -> set[str]:
    return set(stems([word for word in words(text) if word not in SMALL_WORDS]))
