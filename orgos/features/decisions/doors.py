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
    one_way_in_title: tuple[Annotated[str, Spelled(_parse_topic)], ...] = ()  # or in --topic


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
    headings = {"topic": question.topic, "title": question.title}
    if found := _find_topic((*topics.record.one_way, *topics.record.one_way_in_title), headings):
        return found
    details = {"why": question.why, "options": "\n".join(question.options), "body": question.body}
    if found := _find_topic(topics.record.one_way, details):
        return f"{found} The founder can limit a topic to titles, by moving it to `one_way_in_title`."
    return ""


def problems(snap: Snapshot) -> Iterator[Problem]:
    yield from snap.docs.file(PATH, Topics).problems


def comparable(words: str) -> str:
    """The text with case, spacing and the width of characters evened out."""
    return " ".join(unicodedata.normalize("NFKC", words).casefold().split())


def _find_topic(topics: tuple[str, ...], places: dict[str, str]) -> str:
    """A sentence that names the first word which is on one of the topics, and its place; or ""."""
    patterns = {topic: pattern for topic in topics if (pattern := _topic_pattern(topic))}
    for place, written in places.items():
        words = comparable(written)
        for topic, pattern in patterns.items():
            if match := re.search(pattern, words):
                return f"One-way, because '{match[0]}' in the {place} is on the topic '{topic}' of {PATH}."
    return ""


def _topic_pattern(topic: str) -> str:
    """`pricing` also finds price, prices and priced, and `contract` does not find contractor."""
    stems = [re.sub(_ENDING, "", word) for word in re.split(r"[ _-]+", comparable(topic)) if word]
    if not stems:
        return ""  # a blank topic would be found in every question
    phrase = "[ _-]*".join(re.escape(stem) + _ANY_ENDING for stem in stems)
    if not topic.isascii():
        return phrase  # Chinese, for one, has no spaces between words
    return rf"(?<![a-z]){phrase}(?![a-z])"
