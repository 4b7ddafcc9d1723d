"""Two things that people write, and CommonMark does not read: [[wiki links]], and bold beside Chinese text."""

import re
import unicodedata

from markdown_it.rules_inline import StateInline, emphasis

WIKI_LINK = "wiki_link"
# The lengths are bounded so that a note full of brackets cannot make this slow.
_WIKI_LINK = re.compile(
    r"(?P<embeds>!?)\[\[(?P<name>[^\[\]|#\n]{1,500})(?P<heading>#[^\[\]|\n]{0,500})?"
    r"(?:\|(?P<words>[^\[\]\n]{0,500}))?\]\](?!\()"
)


def wiki_link(state: StateInline, silent: bool) -> bool:  # noqa: FBT001 - the parser passes it by position
    """Makes a token whose content is the link's words, with `name` and `embeds` in its `meta`."""
    match = _WIKI_LINK.match(state.src, state.pos, state.posMax)
    if not match:
        return False
    if not silent:
        token = state.push(WIKI_LINK, "", nesting=0)
        token.content = match["words"] or match["name"] + (match["heading"] or "")
        token.meta = {"name": match["name"].strip(), "embeds": bool(match["embeds"])}
    state.pos = match.end()
    return True


def wide_emphasis(state: StateInline, silent: bool) -> bool:  # noqa: FBT001 - as above
    """CommonMark wants a space between punctuation in bold and the next word, which Chinese never has."""
    start = state.pos
    known = len(state.delimiters)
    if not emphasis.tokenize(state, silent):
        return False
    before = state.src[start - 1 : start] or " "
    after = state.src[state.pos : state.pos + 1] or " "
    if state.src[start] == "*" and (_is_wide(before) or _is_wide(after)):
        for delimiter in state.delimiters[known:]:
            delimiter.open = not after.isspace()
            delimiter.close = not before.isspace()
    return True


def _is_wide(character: str) -> bool:
    return unicodedata.east_asian_width(character) in ("W", "F")
