"""Marked blocks: the only parts of a person's Markdown that orgos rewrites."""

import re

from orgos.files.errors import OrgosError


def get(text: str, name: str, path: str) -> str | None:
    """What stands between the block's markers, or None if there is no such block."""
    found = _find(text, name, path)
    return text[slice(*found)].replace("\r\n", "\n").strip("\n") if found else None


def put(text: str, name: str, content: str, path: str) -> str:
    """`text` with the block's content replaced, or the block added at the end. No other byte changes."""
    newline = "\r\n" if "\r\n" in text else "\n"
    inner = "".join(line.replace("<!--", "<!- -") + newline for line in content.splitlines())
    if found := _find(text, name, path):
        return text[: found[0]] + inner + text[found[1] :]
    gap = newline if text.endswith("\n") else newline * 2
    return f"{text}{gap}<!-- orgos:{name} -->{newline}{inner}<!-- /orgos:{name} -->{newline}"


def _find(text: str, name: str, path: str) -> tuple[int, int] | None:
    marks = list(re.finditer(rf"(?m)^\ufeff?[ \t]*<!-- *(/?)orgos:{name} *-->[ \t]*(?:\r?\n|\Z)", text))
    if not marks:
        return None
    if [mark[1] for mark in marks] != ["", "/"]:
        raise OrgosError(
            f"needs one '<!-- orgos:{name} -->' and then one '<!-- /orgos:{name} -->'. Restore or remove the pair.",
            path,
            text.count("\n", 0, marks[-1].start()) + 1,
        )
    return marks[0].end(), marks[1].start()
