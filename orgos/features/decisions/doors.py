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


def _topic(written: str) -> str:
    if re.search(r"[][{}:]", written):
        raise ValueError(
            f"'{written[:40]}' is not a topic. Write words in a closed list, like [pricing, hiring]."
        )
    return written


class Topics(NamedTuple):
    one_way: tuple[Annotated[str, Spelled(_topic)], ...] = ()


def parse(written: str) -> str:
    doors = {"oneway": ONE_WAY, "1way": ONE_WAY, "twoway": TWO_WAY, "2way": TWO_WAY}
    if header.key(written) not in doors:
        raise OrgosError(unknown("door", written, (ONE_WAY, TWO_WAY)))
    return doors[header.key(written)]


def overruled(snap: Snapshot, question: Question) -> str:
    """Why this question cannot go through the two-way door, or ""."""
    topics = snap.docs.file(PATH, Topics)
    if topics.record is None or topics.problems:  # a misspelt `one_way` must not open the door
        return f"One-way until {PATH} is mended, since its topics are not known."
    said = plain(" ".join((question.topic, question.title, question.why, *question.options, question.body)))
    topic = next((topic for topic in topics.record.one_way if re.search(_pattern(topic), said)), None)
    return f"One-way, because {PATH} names the topic '{topic}'." if topic else ""


def problems(snap: Snapshot) -> Iterator[Problem]:
    yield from snap.docs.file(PATH, Topics).problems


def plain(words: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", words).casefold().split())


def _pattern(topic: str) -> str:
    """`pricing` also finds price, prices and priced, and `contract` does not find contractor."""
    words = re.split(r"[ _-]+", plain(topic))
    stems = (re.escape(re.sub(r"(?<=\w{3})(ing|ies|es|ed|e|s|y)$", "", word)) for word in words)
    phrase = "[ _-]*".join(f"{stem}(?:ing|ies|ied|es|ed|e|s|y)?" for stem in stems)
    return rf"(?<![a-z]){phrase}(?![a-z])" if topic.isascii() else phrase
