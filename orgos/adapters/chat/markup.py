"""Messages are plain text. This keeps each service from reading more into them, and cuts them to its size."""

import html
import re
from collections.abc import Callable

JOINER = "\u2060"  # invisible, and ends a mention or a /command before it starts
_TELEGRAM_TRIGGER = re.compile(r"(?<![A-Za-z0-9])@(?=\w)|(?<![\w/<>])/(?=\w+(?![\w/]))")
_DISCORD_MARK = re.compile(
    r"(?P<url>https?://[\w./%?=&#:+-]+)"  # left alone, since a backslash would break it
    r"|[\\*~|`<\[]"
    r"|(?<![^\W_])_|_(?![^\W_])"  # an underscore, unless it is inside a word
    r"|^[#>]|(?<=^-)#",  # a heading, a quotation, small print
    re.MULTILINE,
)


def for_telegram(words: str) -> str:
    """Telegram has no switch for mentions, and one tap on a /command sends it in the founder's name."""
    return _TELEGRAM_TRIGGER.sub(lambda trigger: trigger[0] + JOINER, words)


def for_discord(words: str) -> str:
    """Unescaped, `rm -rf a/* b/*` would lose its stars, and a link could hide where it leads."""
    return _DISCORD_MARK.sub(lambda mark: mark["url"] or f"\\{mark[0]}", words)


def for_slack(words: str) -> str:
    return html.escape(words, quote=False)


def strip_markdown(page: str) -> str:
    """One of orgos's own pages, without its marks. Indented lines are others' words, and keep theirs."""
    without_headings = re.sub(r"(?m)^#+ ", "", page)
    without_emphasis = re.sub(r"(?m)^\S.*", lambda line: _strip_emphasis(line[0]), without_headings)
    without_escapes = re.sub(r"\\(<|(?<=\]\\)\()", r"\1", without_emphasis)
    return without_escapes.strip()


def first_part(words: str, limit: int, escape: Callable[[str], str]) -> str:
    """As much as fits in `limit` UTF-16 units once escaped, ending at a line or else a word where it can."""
    part = words[:limit]
    # Escapes and emoji take more units than characters, so it is cut in proportion until it fits.
    while (size := _utf16_length(escape(part))) > limit:
        part = part[: len(part) * limit // size]
    if len(part) == len(words):
        return part
    half = len(part) // 2
    for gap in ("\n", " "):
        if gap in part[half:]:
            return part[: part.rindex(gap) + 1]
    return part


def _strip_emphasis(line: str) -> str:
    return re.sub(r"`([^`]+)`|\*\*(.+?)\*\*", r"\1\2", line)


def _utf16_length(words: str) -> int:
    return len(words.encode("utf-16-le", errors="replace")) // 2
