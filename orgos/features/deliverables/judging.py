"""Judging a text by the rules of a checklist."""

import re
import unicodedata
from collections.abc import Iterator

from orgos.features.deliverables import markdown
from orgos.features.deliverables.checklist import Checklist, Format, Length, Shape
from orgos.files import text

_CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003134f"
_WORD_LETTER = f"[^\\W_{_CJK}]"  # of a script that puts spaces between its words
_LINK = r"https?://[^\s)>]+"
# The look-behind spares `C#`, `&#39;` and a path's fragment. `#12` starts with a digit, and is none.
_HASHTAG = r"(?<![A-Za-z0-9&#/])[#＃][^\W\d]\w*"
_MARKUP = r"(?m)^#{1,6} |\*\*\S|\]\(|^```"
_SHORTENED_LINK_LENGTH = 23
_PLATFORMS = {
    "x": Format(max_characters=280, markdown=False),
    "bluesky": Format(max_characters=300, markdown=False),
    "mastodon": Format(max_characters=500, markdown=False),
    "threads": Format(max_characters=500, markdown=False),
    "linkedin": Format(max_characters=3000, markdown=False),
    "xiaohongshu": Format(max_characters=1000, max_title=20),
}


def failures(rules: Checklist, work: str) -> list[str]:
    """Every rule that the text breaks, but for the score."""
    paragraphs = _prose_paragraphs(work)
    if not paragraphs:
        return ["length: there is no text."]
    headings = {markdown.plain_name(heading.name) for heading in markdown.headings(work)}
    missing = (name for name in rules.sections if markdown.plain_name(name) not in headings)
    return [
        *(f"length: {fault}" for fault in _length_faults(rules.length, work)),
        *(f"forbidden: it says '{phrase}'." for phrase in rules.forbidden if _says(work, phrase)),
        *(f"sections: there is no heading '{name}'." for name in missing),
        *(f"format: {fault}" for fault in _format_faults(_with_platform_rules(rules.format), work)),
        *(f"opening: {fault}" for fault in _shape_faults(rules.opening, paragraphs[0])),
        *(f"ending: {fault}" for fault in _shape_faults(rules.ending, paragraphs[-1])),
    ]


def _length_faults(rules: Length, work: str) -> Iterator[str]:
    """Chinese, Japanese and Korean count by the character, whatever the unit."""
    # Neither a heading's mark nor a link's target is read.
    prose = re.sub(r"(?m)^#{1,6} |\]\([^)\s]{1,2000}\)", "", work)
    if rules.unit == "characters":
        count = len("".join(prose.split()))
    else:
        spaced = re.sub(f"([{_CJK}])", r" \1 ", prose)
        count = sum(any(map(str.isalnum, word)) for word in spaced.split())
    if count < rules.min:
        yield f"{count} {rules.unit}, and the least is {rules.min}."
    if rules.max is not None and count > rules.max:
        yield f"{count} {rules.unit}, and the most is {rules.max}."


def _says(work: str, phrase: str) -> bool:
    """Whether the work has the phrase as whole words. `delv*` takes any ending, and a hyphen is a space."""
    words = markdown.folded(phrase)
    if not words:
        return False
    pattern = "[ -]".join(map(re.escape, re.split("[ -]", words)))
    # Not `\b`: Chinese has no spaces, so a phrase in it may stand in the middle of a run of letters.
    if re.match(_WORD_LETTER, words[0]):
        pattern = f"(?<!{_WORD_LETTER}){pattern}"
    # `folded` has dropped the star, so it is looked for in the phrase as written.
    if re.match(_WORD_LETTER, words[-1]) and not phrase.endswith("*"):
        pattern = f"{pattern}(?!{_WORD_LETTER})"
    return bool(re.search(pattern, markdown.folded(work)))


def _with_platform_rules(written: Format) -> Format:
    """What the checklist says stands over its platform's defaults."""
    defaults = _PLATFORMS.get(written.platform or "", Format())
    overrides = {name: value for name, value in written._asdict().items() if value is not None}
    return defaults._replace(**overrides)


def _format_faults(rules: Format, work: str) -> Iterator[str]:
    first_line, _, below = work.partition("\n")
    title = first_line.lstrip("# ").strip()
    # Where the title has a limit of its own, it does not count towards the body's.
    size = _platform_length(below.strip() if rules.max_title else work, rules.platform)
    hashtags = len(re.findall(_HASHTAG, re.sub(_LINK, "", work)))  # a link's #fragment is no hashtag
    if rules.max_characters is not None and size > rules.max_characters:
        platform = rules.platform or "the format"
        yield f"{size} characters, and {platform} takes {rules.max_characters}."
    if rules.max_title is not None and len(title) > rules.max_title:
        yield f"the title (its first line) has {len(title)} characters, and the most is {rules.max_title}."
    if hashtags < rules.min_hashtags:
        yield f"{text.count(hashtags, 'hashtag')}, and the least is {rules.min_hashtags}."
    if rules.max_hashtags is not None and hashtags > rules.max_hashtags:
        yield f"{text.count(hashtags, 'hashtag')}, and the most is {rules.max_hashtags}."
    if rules.links is False and re.search(_LINK, work):
        yield "it has a link, and may have none."
    if rules.markdown is False and (markup := re.search(_MARKUP, work)):
        yield f"it has Markdown ('{markup[0].strip()}'), which would show as typed."


def _platform_length(work: str, platform: str | None) -> int:
    """X and Mastodon count every link alike, and X a wide character as two."""
    if platform in ("x", "mastodon"):
        work = re.sub(_LINK, "x" * _SHORTENED_LINK_LENGTH, work)
    characters = unicodedata.normalize("NFC", work)
    length = len(characters)
    if platform == "x":
        length += sum(unicodedata.east_asian_width(character) in "WF" for character in characters)
    return length


def _shape_faults(rules: Shape, paragraph: str) -> Iterator[str]:
    paragraph = paragraph.replace("’", "'")  # so that a pattern with a straight apostrophe finds both
    if rules.match and not _first_match(rules.match, paragraph):
        advice = rules.advice or f"It must match: {' or '.join(rules.match)}"
        yield f"'{text.one_line(paragraph, limit=60)}' does not fit. {advice}"
    elif match := _first_match(rules.avoid, paragraph):
        yield f"avoid '{text.one_line(match[0], limit=60)}'. {rules.advice}".strip()


def _first_match(patterns: tuple[str, ...], paragraph: str) -> re.Match[str] | None:
    matches = (re.search(pattern, paragraph, re.IGNORECASE) for pattern in patterns)
    return next(filter(None, matches), None)


def _prose_paragraphs(work: str) -> list[str]:
    prose = "\n".join(line if _is_prose(line) else "" for line in work.splitlines())
    return [" ".join(block.split()) for block in prose.split("\n\n") if block.strip()]


def _is_prose(line: str) -> bool:
    """Headings, rules, and lines of only hashtags and links are neither an opening nor an ending."""
    rest = re.sub(f"{_LINK}|{_HASHTAG}|^#{{1,6}} .*", "", line)
    return bool(re.search(r"\w", rest))
