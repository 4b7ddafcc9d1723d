"""Merging a YAML file entry by entry, with its comments and spelling kept.

A merge of lines knows nothing of indentation: a line that one side added to a job can land under its neighbour.
"""

import re

from orgos.features.sync import merge_text
from orgos.features.sync.merge_text import Merged, Versions

_KEY_LINE = re.compile(r"""(?P<indent> *)(?P<key>"[^"]*"|'[^']*'|[^\s#'"\[{-][^#]*?) *:(?:\s|$)""")
_OPENS_A_BLOCK = re.compile(r"[^#]*:\s*(#.*)?\s*")
_CLOSING_COMMENTS = "\0"  # stands for a key, and no text that is merged has one like it


def merge(versions: Versions) -> Merged:
    """Where both sides changed one entry, theirs stands. Check the result: this only goes by indentation."""
    merged = _merge_entries(versions.map(_with_plain_line_endings))
    if "\r\n" in versions.theirs:
        return merged._replace(text=merged.text.replace("\n", "\r\n"))
    return merged


def _with_plain_line_endings(version: str) -> str:
    return merge_text.with_last_newline(version.removeprefix("\ufeff").replace("\r\n", "\n"))


def _merge_entries(block: Versions) -> Merged:
    base, ours, theirs = map(_entries_by_key, block)
    merged = [
        _merge_entry(Versions(base=base.get(key, ""), ours=ours.get(key, ""), theirs=theirs.get(key, "")))
        for key in _in_order(list(ours), list(theirs))
    ]
    return _joined(merged)


def _in_order(ours: list[str], theirs: list[str]) -> list[str]:
    """Their keys in their order, and each that only we have after the one that it follows here."""
    keys = list(theirs)
    position = 0
    for key in ours:
        if key not in keys:
            keys.insert(position, key)
        position = keys.index(key) + 1
    return sorted(keys, key=lambda key: key == _CLOSING_COMMENTS)


def _merge_entry(entry: Versions) -> Merged:
    if (agreed := entry.agreed()) is not None:
        return Merged(agreed, clean=True)
    if not (entry.ours and entry.theirs):
        return Merged(entry.theirs, clean=False)  # removed on one side, and changed on the other
    comments = entry.map(_opening_comments)
    rest = entry.map(lambda version: version.removeprefix(_opening_comments(version)))
    return _joined([_one_side(comments), _merge_key_and_value(rest)])


def _merge_key_and_value(entry: Versions) -> Merged:
    key_lines = entry.map(lambda version: "".join(version.partition("\n")[:2]))
    if entry.agreed() is not None or not all(_OPENS_A_BLOCK.fullmatch(line) for line in key_lines if line):
        return _one_side(entry)
    below = entry.map(lambda version: version.partition("\n")[2])
    is_mapping = all(
        _KEY_LINE.match(block.removeprefix(_opening_comments(block))) for block in below if block
    )
    if not is_mapping:
        return _one_side(entry)
    return _joined([_one_side(key_lines), _merge_entries(below)])


def _one_side(versions: Versions) -> Merged:
    agreed = versions.agreed()
    return Merged(versions.theirs, clean=False) if agreed is None else Merged(agreed, clean=True)


def _joined(parts: list[Merged]) -> Merged:
    return Merged("".join(part.text for part in parts), clean=all(part.clean for part in parts))


def _entries_by_key(block: str) -> dict[str, str]:
    """Each key at the block's own indent, with the comments above it and all that is indented below it."""
    entries: dict[str, str] = {}
    key = ""
    indent = None
    comments = ""
    for line in merge_text.split_lines(block):
        if _is_blank_or_comment(line):
            comments += line
            continue
        if (match := _KEY_LINE.match(line)) and indent in (None, match["indent"]):
            indent = match["indent"]
            key = match["key"]
        entries[key] = entries.get(key, "") + comments + line
        comments = ""
    if comments:
        entries[_CLOSING_COMMENTS] = comments
    return entries


def _opening_comments(entry: str) -> str:
    comments = ""
    for line in merge_text.split_lines(entry):
        if not _is_blank_or_comment(line):
            break
        comments += line
    return comments


def _is_blank_or_comment(line: str) -> bool:
    return not line.strip() or line.lstrip().startswith("#")
