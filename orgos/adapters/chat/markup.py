"""Messages are plain text. This keeps each service from reading more into them, and cuts them to its size."""

import html
import re
from collections.abc import Callable

JOINER = "\u2060"  # invisible, and ends a mention or a /command before it starts
_DISCORD = re.compile(r"(https?://[\w./%?=&#:+-]+)|[\\*~|`<\[]|(?<![^\W_])_|_(?![^\W_])|^[#>]|(?<=^-)#", re.M)


def for_telegram(words: str) -> str:
    """It has no switch for mentions, and one tap on a /command sends it in the founder's name."""
    return re.sub(r"(?<![A-Za-z0-9])@(?=\w)|(?<![\w/<>])/(?=\w+(?![\w/]))", rf"\g<0>{JOINER}", words)


def for_discord(words: str) -> str:
    """Unescaped, `rm -rf a/* b/*` would lose its stars, and a link could hide where it leads."""
    return _DISCORD.sub(lambda found: found[1] or f"\\{found[0]}", words)


def for_slack(words: str) -> str:
    return html.escape(words, quote=False)


def plain(page: str) -> str:
    """One of orgos's own Markdown pages, without its marks. Indented lines are others' words, and keep theirs."""
    page = re.sub(r"(?m)^#+ ", "", page)
    page = re.sub(r"(?m)^\S.*", lambda line: re.sub(r"`([^`]+)`|\*\*(.+?)\*\*", r"\1\2", line[0]), page)
    return re.sub(r"\\(<|(?<=\]\\)\()", r"\1", page).strip()


def first_part(words: str, limit: int, escape: Callable[[str], str]) -> str:
    """As much as fits in `limit` UTF-16 units once escaped, ending at a line or else a word where it can."""
    part = words[:limit]
    while (size := len(escape(part).encode("utf-16-le", "replace")) // 2) > limit:
        part = part[: len(part) * limit // size]
    if len(part) == len(words):
        return part
    ends = (part.rfind(gap, len(part) // 2) + 1 for gap in "\n ")
    return part[: next(filter(None, ends), len(part))]
