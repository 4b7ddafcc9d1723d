"""Marked blocks: the only parts of a person's Markdown that orgos rewrites."""

import re

from orgos.files.errors import OrgosError


def get(text: str, name: str, path: str) -> str | None:
    """What stands between the block's markers, or None if there is no such block."""
    inside = _find(text, name, path)
    return text[inside].replace("\r\n", "\n").strip("\n") if inside else None


def put(text: str, name: str, content: str, path: str) -> str:
    """`text` with the block's content replaced, or the block added at the end. No other byte changes."""
    newline = "\r\n" if "\r\n" in text else "\n"
    # Content that could open a comment could also pass for a marker.
    inner = "".join(line.replace("<!--", "<!- -") + newline for line in content.splitlines())
    if inside := _find(text, name, path):
        return text[: inside.start] + inner + text[inside.stop :]
    gap = newline if text.endswith("\n") else newline * 2
    return f"{text}{gap}<!-- orgos:{name} -->{newline}{inner}<!-- /orgos:{name} -->{newline}"


def _find(text: str, name: str, path: str) -> slice | None:
    """Where the block's content lies in `text`. `path` is only for the error."""
    markers = list(re.finditer(rf"(?m)^\ufeff?[ \t]*<!-- *(/?)orgos:{name} *-->[ \t]*(?:\r?\n|\Z)", text))
    if not markers:
        return None
    slashes = [marker[1] for marker in markers]
    if slashes != ["", "/"]:
        raise OrgosError(
            f"needs one '<!-- orgos:{name} -->' and then one '<!-- /orgos:{name} -->'. Restore or remove the pair.",
            path,
            text.count("\n", 0, markers[-1].start()) + 1,
        )
    opening, closing = markers
    return slice(opening.end(), closing.start())
