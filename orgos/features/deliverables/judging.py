"""Judging a text by a checklist."""

import json
import math
import os
import re
import tempfile
import threading
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from orgos.core.runner import process
from orgos.features.deliverables import markdown
from orgos.features.deliverables.checklist import Checklist, Format, Length, Score, Shape
from orgos.files import text, times
from orgos.files.errors import OrgosError

_CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003134f"
_LINK = r"https?://[^\s)>]+"
_HASHTAG = r"(?<![A-Za-z0-9&#/])[#＃][^\W\d]\w*"
_MARKUP = r"(?m)^#{1,6} |\*\*\S|\]\(|^```"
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
    paragraphs = _paragraphs(work)
    if not paragraphs:
        return ["length: there is no text."]
    headings = {markdown.plain(heading.name) for heading in markdown.headings(work)}
    missing = (name for name in rules.sections if markdown.plain(name) not in headings)
    return [
        *_length(rules.length, work),
        *(f"forbidden: it says '{word}'." for word in rules.forbidden if _says(work, word)),
        *(f"sections: there is no heading '{name}'." for name in missing),
        *(f"format: {fault}" for fault in _format(rules.format, work)),
        *(f"opening: {fault}" for fault in _shape(rules.opening, paragraphs[0])),
        *(f"ending: {fault}" for fault in _shape(rules.ending, paragraphs[-1])),
    ]


def score(root: Path, judge: Score, work: str) -> tuple[float, str]:
    """The judge's number, and what else it said. It may take minutes, so hold no lock."""
    with tempfile.TemporaryDirectory() as name, (Path(name) / "lock").open("wb") as lock:
        ended = process.run(
            process.Program(argv=judge.command, cwd=root, env=os.environ, timeout=judge.timeout, stdin=work),
            folder=Path(name),
            lock=lock,
            stop=threading.Event(),
        )
    if ended.stopped:
        raise OrgosError(f"its score command was stopped after {times.span(judge.timeout)}")
    if ended.code:
        last = ended.stderr.strip().rpartition("\n")[2]
        raise OrgosError(f"its score command exited {ended.code}: {text.one_line(last, 200)}")
    remarks, _, last = ended.stdout.strip().rpartition("\n")
    try:
        if ended.stdout.lstrip().startswith("{"):
            said = json.loads(ended.stdout)
            remarks, last = str(said.get("reason", "")), str(said["score"])
        if math.isfinite(number := float(re.sub(r"(?i)^\s*score\s*[:=]", "", last))):
            return number, text.one_line(remarks, 500)
    except (ValueError, KeyError):
        pass
    raise OrgosError(f"its score command must end its output with a number, not '{text.one_line(last, 60)}'")


def _length(wanted: Length, work: str) -> Iterator[str]:
    """Chinese, Japanese and Korean count by the character, whatever the unit."""
    prose = re.sub(r"(?m)^#{1,6} |\]\([^)\s]{1,2000}\)", "", work)
    if wanted.unit == "characters":
        count = len("".join(prose.split()))
    else:
        spaced = re.sub(f"([{_CJK}])", r" \1 ", prose)
        count = sum(any(map(str.isalnum, word)) for word in spaced.split())
    if count < wanted.min:
        yield f"length: {count} {wanted.unit}, and the least is {wanted.min}."
    if wanted.max is not None and count > wanted.max:
        yield f"length: {count} {wanted.unit}, and the most is {wanted.max}."


def _says(work: str, phrase: str) -> bool:
    """As whole words, where `delv*` stands for any ending."""
    body, words = (markdown.folded(part) for part in (work, phrase))
    edge = f"[^\\W_{_CJK}]"
    start = f"(?<!{edge})" if re.match(edge, words) else ""
    end = f"(?!{edge})" if re.match(edge, words[-1:]) and not phrase.endswith("*") else ""
    return bool(words and re.search(start + "[ -]".join(map(re.escape, re.split("[ -]", words))) + end, body))


def _format(given: Format, work: str) -> Iterator[str]:
    own = {name: value for name, value in given._asdict().items() if value is not None}
    rules = _PLATFORMS.get(given.platform or "", Format())._replace(**own)
    first, _, rest = work.partition("\n")
    title, tags = first.lstrip("# ").strip(), len(re.findall(_HASHTAG, re.sub(_LINK, "", work)))
    size = _size(rest.strip() if rules.max_title else work, rules.platform)
    if rules.max_characters is not None and size > rules.max_characters:
        yield f"{size} characters, and {rules.platform or 'the format'} takes {rules.max_characters}."
    if rules.max_title is not None and len(title) > rules.max_title:
        yield f"the title (its first line) has {len(title)} characters, and the most is {rules.max_title}."
    if tags < rules.min_hashtags:
        yield f"{text.count(tags, 'hashtag')}, and the least is {rules.min_hashtags}."
    if rules.max_hashtags is not None and tags > rules.max_hashtags:
        yield f"{text.count(tags, 'hashtag')}, and the most is {rules.max_hashtags}."
    if rules.links is False and re.search(_LINK, work):
        yield "it has a link, and may have none."
    if rules.markdown is False and (markup := re.search(_MARKUP, work)):
        yield f"it has Markdown ('{markup[0].strip()}'), which would show as typed."


def _size(work: str, platform: str | None) -> int:
    """X and Mastodon count a link as 23, and X a wide character as two."""
    counted = unicodedata.normalize(
        "NFC", re.sub(_LINK, "x" * 23, work) if platform in ("x", "mastodon") else work
    )
    wide = sum(unicodedata.east_asian_width(letter) in "WF" for letter in counted) if platform == "x" else 0
    return len(counted) + wide


def _shape(rules: Shape, paragraph: str) -> Iterator[str]:
    paragraph = paragraph.replace("’", "'")
    if rules.match and not any(re.search(pattern, paragraph, re.I) for pattern in rules.match):
        advice = rules.advice or f"It must match: {' or '.join(rules.match)}"
        yield f"'{text.one_line(paragraph, 60)}' does not fit. {advice}"
    elif found := next(filter(None, (re.search(pattern, paragraph, re.I) for pattern in rules.avoid)), None):
        yield f"avoid '{text.one_line(found[0], 60)}'. {rules.advice}".strip()


def _paragraphs(work: str) -> list[str]:
    """Of prose: headings, rules, and lines of only hashtags and links are neither an opening nor an ending."""
    lines = (
        line if re.search(r"\w", re.sub(f"{_LINK}|{_HASHTAG}|^#{{1,6}} .*", "", line)) else ""
        for line in work.splitlines()
    )
    return [" ".join(block.split()) for block in "\n".join(lines).split("\n\n") if block.strip()]
