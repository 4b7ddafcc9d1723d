"""Single keys from a terminal, told apart from words that are being typed."""

import os
import select
import sys
import termios
import tty
from collections.abc import Iterator
from contextlib import contextmanager

ALONE = 0.4  # seconds of quiet after a key that show it to be no first letter of a word
FINISHED = 1.0  # seconds of quiet that end a burst of typing
_CHUNK = 4096  # bytes


@contextmanager
def listening() -> Iterator[None]:
    """Take keys without Enter. Whatever was typed before now is thrown away."""
    before = termios.tcgetattr(sys.stdin)
    tty.setcbreak(sys.stdin, termios.TCSAFLUSH)
    try:
        yield
    finally:
        termios.tcsetattr(sys.stdin, termios.TCSAFLUSH, before)


def read() -> str:
    """All that is typed up to the next pause, less an Enter that follows one key. Empty at the end of input."""
    typed = os.read(sys.stdin.fileno(), _CHUNK)
    while _more_comes(typed) and (more := os.read(sys.stdin.fileno(), _CHUNK)):
        typed += more
    return (typed[:1] + typed[1:].rstrip(b"\r\n")).decode(errors="replace")


def _more_comes(typed: bytes) -> bool:
    is_word = typed[1:].strip(b"\r\n")
    readable, _, _ = select.select([sys.stdin], [], [], FINISHED if is_word else ALONE)
    return bool(readable)
