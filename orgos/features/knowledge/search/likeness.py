"""Whether two texts say the same thing, judged by the words and the word pairs that they share."""

import zlib
from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, pairwise

from orgos.features.knowledge.search.english import SMALL_WORDS
from orgos.features.knowledge.search.terms import stems, words

_SAME = 0.7  # of all that either text has
_CONTAINED = 0.95  # of all that the new text has
_ENOUGH = 15  # features; a shorter text may be inside a long one by chance
_RELATED = 0.3  # of the new text's words
_SKETCH = 6
_NEGATIONS = frozenset({"not", "no"})


def features(text: str) -> Sequence[int]:
    """Hashes of the text's words and word pairs, in ascending order."""
    every = words(text)
    found = stems([word for word in every if word not in SMALL_WORDS or word in _NEGATIONS] or every)
    return array(
        "L", sorted({zlib.crc32(item.encode()) for item in (*found, *map(" ".join, pairwise(found)))})
    )


def same(one: Sequence[int], other: Sequence[int]) -> bool:
    shared = len(set(one).intersection(other))
    return shared > 0 and shared >= _SAME * (len(one) + len(other) - shared)


def repeats(new: Sequence[int], old: Sequence[int]) -> bool:
    """Whether the new text is the old one again, or a piece of it."""
    return same(new, old) or (
        len(new) >= _ENOUGH and len(set(new).intersection(old)) >= _CONTAINED * len(new)
    )


def related(new: str, old: str) -> bool:
    """Whether the old text has enough of the new one's words to be on its subject. One word is chance."""
    ours, theirs = ({*stems([w for w in words(text) if w not in SMALL_WORDS])} for text in (new, old))
    return len(ours & theirs) >= max(2, _RELATED * len(ours))


def duplicates(texts: Iterable[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    """Each named text that is the same as an earlier one, with that one's name.

    Only texts that share two of their lowest hashes are compared, so the work grows with their number and
    not its square. About one pair in a hundred at the very edge of sameness is missed for that.
    """
    known: dict[str, Sequence[int]] = {}
    buckets: dict[tuple[int, ...], list[str]] = {}
    for name, text in texts:
        found = features(text)
        keys = list(combinations(found[:_SKETCH], min(2, len(found))))
        earlier = dict.fromkeys(other for key in keys for other in buckets.get(key, ())[-10:])
        if original := next((other for other in earlier if same(found, known[other])), None):
            yield name, original
            continue
        known[name] = found
        for key in keys:
            buckets.setdefault(key, []).append(name)
