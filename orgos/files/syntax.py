"""Reading YAML into nodes. The plain lines that most headers are made of need no library."""

import re

from orgos.files import header
from orgos.files.nodes import FREE_TEXT, NULLS, Node

__all__ = ["Node", "parse"]

# These allow far less than YAML does, so that there is no doubt what YAML makes of such a line.
# A test checks that `parse_plain` and PyYAML agree.
_WORD = r"\w[\w.@/+-]*"
_WORDS = r"\w(?:[\w.,;@/+()?!'’$%&=-]|[ :](?=\w))*"
_PLAIN_LINE = rf"([a-z][a-z_]{{0,40}}): (?:({_WORDS})|\[({_WORD}(?:, {_WORD})*)\])"


def parse(text: str, path: str, first_line: int = 1, *, aliases: bool = False) -> Node:
    if plain := parse_plain(text, first_line):
        return plain
    from orgos.files import full_yaml  # importing PyYAML would add a tenth to `signal send`

    return full_yaml.parse(text, path, first_line, aliases=aliases)


def parse_plain(text: str, first_line: int) -> Node | None:
    """None unless each line is `key: some words` or `key: [word, word]`."""
    pairs = []
    for number, line in enumerate(text.removesuffix("\n").split("\n"), first_line):
        match = re.fullmatch(_PLAIN_LINE, line)
        if not match:
            return None
        key, words, listed = match.groups()
        items = listed.split(", ") if listed else []
        is_prose_in_brackets = listed and header.key(key) in FREE_TEXT
        if is_prose_in_brackets or any(word in NULLS for word in (key, words, *items)):
            return None
        nodes = [Node(number, item) for item in items]
        value = Node(number, words) if words else Node(number, items=nodes)
        pairs.append((key, value))
    return Node(first_line, pairs=pairs)
