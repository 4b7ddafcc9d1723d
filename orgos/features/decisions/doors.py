"""Which door a question goes through: the topics of gates.yaml overrule the asker."""

import re
import unicodedata
from collections.abc import Iterator
from typing import Annotated, NamedTuple

from orgos.core.state.keys import FileKind
from orgos.core.state.snapshot import Snapshot
from orgos.features.decisions.record import ONE_WAY, TWO_WAY, Question
from orgos.files import header
from orgos.files.errors import OrgosError, Problem, unknown
from orgos.files.records import Spelled

PATH = "protocols/gates.yaml"
GATES = FileKind(name="gates", pattern=PATH)  # the gate reads the other keys

_SPELLINGS = {"oneway": ONE_WAY, "1way": ONE_WAY, "twoway": TWO_WAY, "2way": TWO_WAY}
_ENDING = r"(?<=\w{3})(ing|ies|es|ed|e|s|y)$"  # a stem keeps three letters at least
_ANY_ENDING = "(?:ing|ies|ied|es|ed|e|s|y)?"


def _parse_topic(written: str) -> str:
    # Such characters are left by a mistyped list, and the topic would then never be found.
    if re.search(r"[][{}:]", written):
        raise ValueError(
            f"'{written[:40]}' is not a topic. Write words in a closed list, like [pricing, hiring]."
        )
    return written


class Topics(NamedTuple):
    one_way: tuple[Annotated[str, Spelled(_parse_topic)], ...] = ()


def parse(written: str) -> str:
    """ONE_WAY or TWO_WAY, from any spelling of it. Raises OrgosError for another word."""
    if door := _SPELLINGS.get(header.key(written)):
        return door
    raise OrgosError(unknown("door", written, (ONE_WAY, TWO_WAY)))


def why_one_way(snap: Snapshot, question: Question) -> str:
    """Why gates.yaml keeps this question from the two-way door, or "" if it does not."""
    topics = snap.docs.file(PATH, Topics)
    if topics.record is None or topics.problems:  # a misspelt `one_way` must not open the door
        return f"One-way until {PATH} is mended, since its topics are not known."
    words = comparable(
        " ".join((question.topic, question.title, question.why, *question.options, question.body))
    )
    for topic in topics.record.one_way:
        if re.search(_topic_pattern(topic), words):
            return f"One-way, because {PATH} names the topic '{topic}'." if topic else ""
    return ""


def problems(snap: Snapshot) -> Iterator[Problem]:
    yield from snap.docs.file(PATH, Topics).problems


def comparable(words: str) -> str:
    """The text with case, spacing and the width of characters evened out."""
    return " ".join(unicodedata.normalize("NFKC", words).casefold().split())


def _topic_pattern(topic: str) -> str:
    """`pricing` also finds price, prices and priced, and `contract` does not find contractor."""
    stems = [re.sub(_ENDING, "", word) for word in re.split(r"[ _-]+", comparable(topic))]
    phrase = "[ _-]*".join(re.escape(stem) + _ANY_ENDING for stem in stems)
    if not topic.isascii():
        return phrase  # Chinese, for one, has no spaces between words
    return rf"(?<![a-z]){phrase}(?![a-z])"
