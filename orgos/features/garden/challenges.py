"""A challenge quotes a values line, and then names the deviation."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from orgos.core.boot import reads, steps
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.files import header, text
from orgos.files.errors import OrgosError, nearest
from orgos.files.journal import Line
from orgos.files.ledger import UntypedTopic

KERNEL = "company/kernel"
ANGLES = {
    "values": "a conflict with written values",
    "obligation": "obligation over curiosity",
    "complexity": "complex over simple",
    "avoidance": "a framework that covers avoidance",
}
MOST = 5  # from one reviewer in one garden
_SENTENCE = r"(?<=[.!?;:])\s+|(?<=[。！？；：])"


class Challenge(NamedTuple):
    role: str
    quote: str
    source: str
    deviation: str
    angle: str


def add(tx: Transaction, quote: str, deviation: str, angle: str = "values") -> Challenge:
    """It waits for the next garden's document."""
    if max(len(quote), len(deviation)) > 2000:
        raise OrgosError("a quote and a deviation may have 2,000 characters each. Shorten it.")
    if not _words(deviation) or _words(deviation) == _words(quote):
        raise OrgosError("name the deviation: what the founder did this week that departs from the line.")
    challenge = Challenge(tx.actor, text.one_line(quote, 2000), _source(tx, quote), deviation.strip(), angle)
    key, mine = text.digest(str(challenge)), [old for old in waiting(tx).values() if old.role == tx.actor]
    if challenge not in mine:
        if len(mine) >= MOST:
            raise OrgosError(
                f"you have made {MOST} challenges, which is the most that the founder will read."
            )
        tx.untyped_record("garden.challenged", challenge=key, **challenge._asdict())
    return challenge


def waiting(snap: Snapshot) -> dict[str, Challenge]:
    return {key: state[0] for key, state in snap.ledger.live(_CHALLENGES).items()}


def texts(snap: Snapshot, *patterns: str) -> Iterator[tuple[str, str]]:
    """Files as a boot would serve them, so that the kernel is its sealed text."""
    for path, served in reads.expand(snap, patterns, "").files.items():
        with suppress(OrgosError):
            yield path, snap.docs.text(path) if served is None else served


def _source(snap: Snapshot, quote: str) -> str:
    """The quote must be whole sentences or lines, since a fragment can be made to say anything."""
    wanted = _words(quote)
    lines: dict[str, str] = {}
    for path, content in texts(snap, steps.CONTEXT, KERNEL):
        with suppress(OrgosError):
            content = header.split(content, path).body
        prose = (re.sub(r"^\s*(?:\d+[.)]|#+ .*)", "", line) for line in content.splitlines())
        pieces = [piece for line in prose for piece in re.split(_SENTENCE, line) if _words(piece)]
        lines |= {_words(piece): piece.strip("-*> ") for piece in pieces}
        # A bar stands wherever a quote may begin or end.
        barred = "|" + "".join(f"{_words(piece)}|" for piece in pieces)
        if wanted and re.search(r"\|" + r"\|?".join(wanted) + r"\|", barred):
            return path
    near = nearest(wanted, lines, 0.5)
    raise OrgosError(
        f"the quote is not a line or sentence of {steps.CONTEXT}/ or the kernel. Copy one whole, word for word."
        + (f" The nearest is: {text.one_line(lines[near], 300)}" if near else "")
    )


def _words(written: str) -> str:
    """Letters and digits alone, so that case, emphasis, wrapping and quotation marks do not matter."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", written).casefold()))


def _keys(event: Line) -> list[str]:
    return [event.data["challenge"]] if event.name == "garden.challenged" else list(event.data["challenges"])


def _fold(old: tuple[Challenge, bool] | None, event: Line, key: str) -> tuple[Challenge, bool] | None:
    if event.name == "garden.challenged":
        return Challenge(*(str(event.data[name]) for name in Challenge._fields)), True
    return old and (old[0], False)


_CHALLENGES = UntypedTopic(
    "challenges", ("garden.challenged", "garden.closed"), _keys, _fold, lambda state: state[1]
)
