"""A line on the terminal while the cache is rebuilt, so that a long wait does not look like a hang."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_CLEAR_LINE = "\r\x1b[K"


@contextmanager
def line() -> Iterator[Callable[[str], None]]:
    """Gives a function that replaces the line's words. The line is gone at the end, and only a terminal gets it."""
    shown = False

    def show(words: str) -> None:
        nonlocal shown
        if sys.stderr and sys.stderr.isatty():
            shown = True
            _write(f"orgos: {words}")

    try:
        yield show
    finally:
        if shown:
            _write("")


def _write(words: str) -> None:
    sys.stderr.write(_CLEAR_LINE + words)
    sys.stderr.flush()
