"""The headings of a Markdown text, in each of the ways that people and models write them."""

import re
import unicodedata
from typing import NamedTuple

LABEL = 7  # the level of `**Why:** text` and `Why: text`, below every real heading


class Heading(NamedTuple):
    name: str
    level: int
    start: int  # its line
    end: int  # the line after it
    rest: str = ""  # the text after a label, on its line


def headings(body: str) -> list[Heading]:
    found, fence, lines = [], "", body.splitlines()
    for at, whole in enumerate(lines):
        line, below = whole.strip(), "".join(lines[at + 1 : at + 2]).strip()
        if fence or line.startswith(("```", "~~~")):
            fence = line[:3] if not fence else "" if line.startswith(fence) else fence
        elif marked := re.match(r"(#{1,6})\s+([^:：]*)[:：]?(.*)", line):
            found.append(Heading(marked[2], len(marked[1]), at, at + 1, marked[3].strip("* ")))
        elif label := re.fullmatch(r"([^:：>]{1,40}?)(?:[:：](?:\*\*|__)?(.*)|(?<=\*\*))", line):
            found.append(Heading(label[1], LABEL, at, at + 1, (label[2] or "").strip()))
        elif line and re.fullmatch("={3,}|-{3,}", below):
            found.append(Heading(line, 1 if "=" in below else 2, at, at + 2))
    return found


def plain(name: str) -> str:
    """`2. **Next options** (2 to 4)` is `next options`."""
    return " ".join(re.findall(r"[^\W\d_]+", re.sub(r"\([^()]*\)", "", folded(name))))


def folded(words: str) -> str:
    """Without the differences that a reader would not hear: case, spacing, emphasis and curly quotes."""
    bare = re.sub("[*`\u00ad\u200b-\u200d]", "", unicodedata.normalize("NFKC", words))
    return " ".join(bare.casefold().replace("’", "'").split())


def uncommented(body: str) -> str:
    first, *others = body.split("<!--")
    return first + "".join(part.partition("-->")[2] if "-->" in part else f"<!--{part}" for part in others)
