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
_FIRST_UNSPACED = chr(_UNSPACED[0][0])
_MARK = "\x01"  # put before each unspaced character
# A run of unspaced characters, a word such as `won't`, `c++` or `c#`, or a plain word.
_WORD = re.compile(r"(?:\x01.)+|[^ '+#\x01]+(?:n't|\+\+|#(?![^ ]))|[^ '+#\x01]+")
_KEPT_PUNCTUATION = {"'": "'", "’": "'", "+": "+", "#": "#"}
_WORD_CATEGORIES = "LNM"  # Unicode's letters, numbers and marks


def is_unspaced(character: str) -> bool:
    """Whether the character is of a script that is searched by pairs of characters."""
    return character >= _FIRST_UNSPACED and any(low <= ord(character) <= high for low, high in _UNSPACED)


def _is_decoration(character: str) -> bool:
    """Accents and variation selectors. Other marks, such as Hindi's vowels, are part of the word."""
    return "\u0300" <= character <= "\u036f" or "\ufe00" <= character <= "\ufe0f"


class _Folding(dict[int, str]):
    """A `str.translate` table, filled on demand, that drops case, accents and punctuation."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        if unicodedata.category(character)[0] not in _WORD_CATEGORIES:
            folded = _KEPT_PUNCTUATION.get(character, " ")
        elif is_unspaced(character):
            folded = _MARK + character
        else:
            decomposed = unicodedata.normalize("NFD", character.casefold())
            folded = "".join(piece for piece in decomposed if not _is_decoration(piece))
        self[code] = folded
        return folded


_FOLDING = _Folding()
_known_stems: dict[str, str] = {}  # by word, for the life of the process


def words(text: str, *, query: bool = False) -> list[str]:
    """The words of a text, folded but not stemmed.

    Unspaced text gives each character and each pair. A query asks for the pairs alone, or for its one
    character, so that 定价 does not match 确定，价格.
    """
    # NFKC makes full-width letters and ligatures plain.
    folded = unicodedata.normalize("NFKC", text).translate(_FOLDING)
    pieces: list[str] = []
    for chunk in folded.split():
        if chunk.isalnum():  # most are, and the pattern is slower
            pieces.append(chunk)
        else:
            pieces += _WORD.findall(chunk)
    if "n't" in folded:
        pieces = ["not" if piece.endswith("n't") else piece for piece in pieces]
    if _MARK in folded:
        return list(_with_unspaced_split(pieces, query=query))
    return pieces


def _with_unspaced_split(pieces: list[str], *, query: bool) -> Iterator[str]:
    for piece in pieces:
        if piece[0] != _MARK:
            yield piece
            continue
        characters = piece[1::2]  # without their marks
        for position, character in enumerate(characters):
            if not query or len(characters) == 1:
                yield character
            if position + 1 < len(characters):
                yield characters[position : position + 2]


def stems(unstemmed: list[str]) -> list[str]:
    """One term for each word."""
    learn_stems(unstemmed)
    return list(map(_known_stems.__getitem__, unstemmed))


def learn_stems(unstemmed: Iterable[str]) -> None:
    """Stem many words at once with SQLite's Porter stemmer, which costs little more than stemming one."""
    english = []
    for word in set(unstemmed).difference(_known_stems):
        _known_stems[word] = word
        if word.isascii() and word.isalpha():
            english.append(word)
    if not english:
        return
    base_forms = " ".join(BASE_FORMS.get(word, word) for word in english)
    # SQLite offers its stemmer only as a tokenizer: index the words, and read back what it stored for each.
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE VIRTUAL TABLE text USING fts5(words, tokenize='porter ascii')")
        db.execute("CREATE VIRTUAL TABLE stems USING fts5vocab(text, instance)")
        db.execute("INSERT INTO text VALUES (?)", (base_forms,))
        for position, stem in db.execute("SELECT offset, term FROM stems"):
            _known_stems[english[position]] = stem


def terms(text: str) -> list[str]:
    """What the index holds for a text."""
    return stems(words(text))
