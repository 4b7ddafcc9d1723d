"""The headings of a Markdown text, in each of the ways that people and models write them."""

import re
import unicodedata
from typing import NamedTuple

_LABEL_LEVEL = 7  # of `**Why:** text` and `Why: text`, below every real heading
_FENCES = ("```", "~~~")
_HASHED = r"(?P<hashes>#{1,6})\s+(?P<name>[^:：]*)[:：]?(?P<rest>.*)"
_LABEL = r"(?P<name>[^:：>]{1,40}?)(?:[:：](?:\*\*|__)?(?P<rest>.*)|(?<=\*\*))"  # or a short line that ends in bold
_UNDERLINE = "={3,}|-{3,}"


class Heading(NamedTuple):
    name: str
    level: int
    start: int  # its line
    end: int  # the line after it
    rest: str = ""  # the text after its colon, on its line

    @property
    def is_label(self) -> bool:
        return self.level == _LABEL_LEVEL


def headings(body: str) -> list[Heading]:
    """Its headings and labels, but for those in blocks of code."""
    lines = [line.strip() for line in body.splitlines()]
    found = []
    open_fence = ""
    for index, line in enumerate(lines):
        if open_fence:
            if line.startswith(open_fence):
                open_fence = ""
        elif line.startswith(_FENCES):
            open_fence = line[:3]
        elif heading := _heading_at(lines, index):
            found.append(heading)
    return found


def plain_name(name: str) -> str:
    """`2. **Next options** (2 to 4)` is `next options`."""
    without_brackets = re.sub(r"\([^()]*\)", "", folded(name))
    return " ".join(re.findall(r"[^\W\d_]+", without_brackets))


def folded(words: str) -> str:
    """Without the differences that a reader would not hear: case, spacing, emphasis and curly quotes."""
    # The escapes are the soft hyphen and the characters of zero width, which could hide a forbidden word.
    bare = re.sub("[*`\u00ad\u200b-\u200d]", "", unicodedata.normalize("NFKC", words))
    return " ".join(bare.casefold().replace("’", "'").split())


def without_comments(body: str) -> str:
    """The text without its HTML comments. One that never closes stays as text."""
    # A regular expression would take quadratic time over many comments that never close.
    kept, *openings = body.split("<!--")
    pieces = [kept]
    for opening in openings:
        _, closing, after = opening.partition("-->")
        pieces.append(after if closing else f"<!--{opening}")
    return "".join(pieces)


def _heading_at(lines: list[str], index: int) -> Heading | None:
    line = lines[index]
    if hashed := re.match(_HASHED, line):
        rest = hashed["rest"].strip("* ")
        return Heading(hashed["name"], level=len(hashed["hashes"]), start=index, end=index + 1, rest=rest)
    if label := re.fullmatch(_LABEL, line):
        rest = (label["rest"] or "").strip()
        return Heading(label["name"], level=_LABEL_LEVEL, start=index, end=index + 1, rest=rest)
    below = lines[index + 1] if index + 1 < len(lines) else ""
    if line and re.fullmatch(_UNDERLINE, below):
        return Heading(line, level=1 if "=" in below else 2, start=index, end=index + 2)
    return None
