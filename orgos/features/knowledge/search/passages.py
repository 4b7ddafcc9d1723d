"""Cutting text: into parts for the index, and passages for embeddings."""

from collections.abc import Iterator

_PART_CHARACTERS = 8000  # bounds the work that one result costs, however long its document
_PASSAGE_CHARACTERS = 420
_BREAKS = ("\n", ". ", "。", " ")  # the best place to cut comes first


def cut(text: str, size: int) -> Iterator[str]:
    """Pieces of at most `size` characters, ending at a line, else a sentence, else a word."""
    start = 0
    while len(text) - start > size:
        end = _best_break(text, earliest=start + size // 2, latest=start + size)
        yield text[start:end]
        start = end
    yield text[start:]


def parts(text: str) -> list[str]:
    """The rows of the index for one document; an empty one still has a row, for its title."""
    return list(cut(text, _PART_CHARACTERS))


def passages(part: str) -> list[str]:
    """Pieces of a few sentences: the embedding of anything longer blurs its topics."""
    lines = [line for line in part.splitlines() if line]
    return [piece.strip() for piece in cut(" \n".join(lines), _PASSAGE_CHARACTERS)]


def _best_break(text: str, *, earliest: int, latest: int) -> int:
    for mark in _BREAKS:
        position = text.rfind(mark, earliest, latest)
        if position >= 0:
            return position + 1
    return latest
