"""A challenge quotes a values line, and then names the deviation."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from orgos.core.boot import reads, steps
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.features.garden.events import GardenChallenged, GardenClosed
from orgos.features.knowledge.folders import KERNEL
from orgos.files import header, text
from orgos.files.errors import OrgosError, nearest
from orgos.files.ledger import Topic

ANGLES = {
    "values": "a conflict with written values",
    "obligation": "obligation over curiosity",
    "complexity": "complex over simple",
    "avoidance": "a framework that covers avoidance",
}
MOST_PER_REVIEWER = 5  # in one garden
LENGTH_LIMIT = 2000  # characters in a quote, and in a deviation
_SENTENCE_END = r"(?<=[.!?;:])\s+|(?<=[。！？；：])"
_NUMBER_OR_HEADING = r"^\s*(?:\d+[.)]|#+ .*)"

_ChallengeEvent = GardenChallenged | GardenClosed


class Challenge(NamedTuple):
    """Its id is a digest of its `repr`, so its name and fields must stay as they are."""

    role: str
    quote: str
    source: str
    deviation: str
    angle: str


class _State(NamedTuple):
    challenge: Challenge
    is_waiting: bool


def add(tx: Transaction, quote: str, deviation: str, angle: str = "values") -> Challenge:
    """Record a challenge for the next garden's document. Making the same one again changes nothing."""
    if max(len(quote), len(deviation)) > LENGTH_LIMIT:
        raise OrgosError(f"a quote and a deviation may have {LENGTH_LIMIT:,} characters each. Shorten it.")
    if _letters(deviation) in ("", _letters(quote)):
        raise OrgosError("name the deviation: what the founder did this week that departs from the line.")
    challenge = Challenge(
        role=tx.actor,
        quote=text.one_line(quote, limit=LENGTH_LIMIT),
        source=_find_source(tx, quote),
        deviation=deviation.strip(),
        angle=angle,
    )
    earlier = [other for other in waiting(tx).values() if other.role == tx.actor]
    if challenge in earlier:
        return challenge
    if len(earlier) >= MOST_PER_REVIEWER:
        raise OrgosError(
            f"you have made {MOST_PER_REVIEWER} challenges, which is the most that the founder will read."
        )
    tx.record(_as_event(challenge))
    return challenge


def waiting(snap: Snapshot) -> dict[str, Challenge]:
    """The challenges that are in no document yet, by id."""
    return {key: state.challenge for key, state in snap.ledger.live(_CHALLENGES).items()}


def served_texts(snap: Snapshot, *patterns: str) -> Iterator[tuple[str, str]]:
    """Paths and texts as a boot would serve them, so that the kernel is its sealed text."""
    for path, served in reads.expand(snap, patterns, "").files.items():
        with suppress(OrgosError):
            content = snap.docs.text(path) if served is None else served
            yield path, content


def _find_source(snap: Snapshot, quote: str) -> str:
    """The quote must be whole sentences or lines, since a fragment can be made to say anything."""
    wanted = _letters(quote)
    sentences_by_letters: dict[str, str] = {}
    for path, content in served_texts(snap, steps.CONTEXT, KERNEL):
        sentences = _sentences(path, content)
        if wanted and _is_whole_sentences(wanted, map(_letters, sentences)):
            return path
        sentences_by_letters |= {_letters(sentence): sentence.strip("-*> ") for sentence in sentences}
    message = f"the quote is not a line or sentence of {steps.CONTEXT}/ or the kernel. Copy one whole, word for word."
    if meant := nearest(wanted, sentences_by_letters, cutoff=0.5):
        message += f" The nearest is: {text.one_line(sentences_by_letters[meant], limit=300)}"
    raise OrgosError(message)


def _sentences(path: str, content: str) -> list[str]:
    """The body's sentences, without headings and lists' numbers. A line's end also ends one."""
    with suppress(OrgosError):
        content = header.split(content, path).body
    lines = (re.sub(_NUMBER_OR_HEADING, "", line) for line in content.splitlines())
    return [sentence for line in lines for sentence in re.split(_SENTENCE_END, line) if _letters(sentence)]


def _is_whole_sentences(wanted: str, sentences: Iterable[str]) -> bool:
    """Whether these letters are one of the sentences, or several in a row."""
    # A bar stands wherever a quote may begin or end, and the quote may pass over any inside it.
    barred = "|" + "".join(f"{sentence}|" for sentence in sentences)
    return bool(re.search(r"\|" + r"\|?".join(wanted) + r"\|", barred))


def _letters(written: str) -> str:
    """Letters and digits alone, so that case, emphasis, wrapping and quotation marks do not matter."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", written).casefold()))


def _as_event(challenge: Challenge) -> GardenChallenged:
    return GardenChallenged(
        challenge=text.digest(repr(challenge)),
        role=challenge.role,
        quote=challenge.quote,
        source=challenge.source,
        deviation=challenge.deviation,
        angle=challenge.angle,
    )


def _keys(event: _ChallengeEvent) -> tuple[str, ...]:
    return event.challenges if isinstance(event, GardenClosed) else (event.challenge,)


def _fold(state: _State | None, event: _ChallengeEvent, key: str) -> _State | None:
    if isinstance(event, GardenClosed):
        return state._replace(is_waiting=False) if state else None
    challenge = Challenge(
        role=event.role, quote=event.quote, source=event.source, deviation=event.deviation, angle=event.angle
    )
    return _State(challenge=challenge, is_waiting=True)


_CHALLENGES: Topic[_State, _ChallengeEvent] = Topic(
    name="challenges",
    events=(GardenChallenged, GardenClosed),
    keys=_keys,
    fold=_fold,
    live=lambda state: state.is_waiting,
)
