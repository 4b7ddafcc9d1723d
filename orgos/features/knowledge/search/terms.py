"""Text to search terms. Documents and queries both come through here, so they cannot disagree."""

import re
import sqlite3
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import closing

from orgos.features.knowledge.search.english import BASE_FORMS

# Thai and Lao, Myanmar, Khmer, kana, Han and Hangul: no space marks the end of a word (or of its stem).
_UNSPACED = (
    (0x0E00, 0x0EFF),
    (0x1000, 0x109F),
    (0x1780, 0x17FF),
    (0x3005, 0x30FF),
    (0x3400, 0x9FFF),
    (0xAC00, 0xD7AF),
    (0x20000, 0x323AF),
)
_MARK = "\x01"  # put before each unspaced character
_WORD = re.compile(r"(?:\x01.)+|[^ '+#\x01]+(?:n't|\+\+|#(?![^ ]))|[^ '+#\x01]+")


def is_unspaced(character: str) -> bool:
    """Whether the character is of a script that is searched by pairs of characters."""
    return character >= "\u0e00" and any(low <= ord(character) <= high for low, high in _UNSPACED)


class _Folding(dict[int, str]):
    """A `str.translate` table, filled on demand, that drops case, accents and punctuation."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        if unicodedata.category(character)[0] not in "LNM":
            folded = {"'": "'", "’": "'", "+": "+", "#": "#"}.get(character, " ")
        elif is_unspaced(character):
            folded = _MARK + character
        else:
            parts = unicodedata.normalize("NFD", character.casefold())
            folded = "".join(p for p in parts if not ("\u0300" <= p <= "\u036f" or "\ufe00" <= p <= "\ufe0f"))
        self[code] = folded
        return folded


_FOLDING = _Folding()
_stems: dict[str, str] = {}


def words(text: str, *, query: bool = False) -> list[str]:
    """The words of a text, folded but not stemmed.

    Unspaced text gives each character and each pair. A query asks for the pairs alone, or for its one
    character, so that 定价 does not match 确定，价格.
    """
    folded = unicodedata.normalize("NFKC", text).translate(_FOLDING)
    found: list[str] = []
    for piece in folded.split():
        if piece.isalnum():  # most are, and the pattern is slower
            found.append(piece)
        else:
            found += _WORD.findall(piece)
    if "n't" in folded:
        found = ["not" if word.endswith("n't") else word for word in found]
    if _MARK not in folded:
        return found
    return [term for word in found for term in (_pairs(word[1::2], query) if word[0] == _MARK else (word,))]


def _pairs(run: str, query: bool) -> Iterator[str]:
    for at, character in enumerate(run):
        if not query or len(run) == 1:
            yield character
        if at + 1 < len(run):
            yield run[at : at + 2]


def stems(found: list[str]) -> list[str]:
    """One term for each word."""
    if new := set(found).difference(_stems):
        learn(new)
    return list(map(_stems.__getitem__, found))


def learn(found: Iterable[str]) -> None:
    """Stem many words at once with SQLite's Porter stemmer, which costs little more than stemming one."""
    english = []
    for word in set(found).difference(_stems):
        _stems[word] = word
        if word.isascii() and word.isalpha():
            english.append(word)
    if not english:
        return
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE VIRTUAL TABLE text USING fts5(words, tokenize='porter ascii')")
        db.execute("CREATE VIRTUAL TABLE stems USING fts5vocab(text, instance)")
        db.execute("INSERT INTO text VALUES (?)", (" ".join(BASE_FORMS.get(w, w) for w in english),))
        _stems.update((english[at], stem) for at, stem in db.execute("SELECT offset, term FROM stems"))


def terms(text: str) -> list[str]:
    """What the index holds for a text."""
    return stems(words(text))
