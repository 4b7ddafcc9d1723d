"""The links in a note that lead nowhere."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from orgos.features.knowledge.references import Names

# A fenced block, closed or not, or a span in backticks.
_CODE = r"(?ms)^ *(```|~~~).*?(?:^ *\1|\Z)|`[^`\n]*`"
# The lengths are bounded so that a note full of brackets cannot make these patterns slow.
_MARKDOWN_LINK = (
    r"\]\(\s*(?:<([^<>\n]{1,500})>|((?:[^()\s]|\([^()\s]{0,200}\)){1,500}))(?: +[\"'][^\n)]*)?\s*\)"
)
_WIKI_LINK = r"\[\[([^\[\]|#\n]{1,500})[^\[\]\n]{0,500}\]\]"
_URL = r"(?i)[a-z][a-z0-9+.-]*:|//"
# Only Markdown files are listed, so a wiki link to one of these cannot be checked.
_ATTACHMENT = r"(?i)\.(png|jpe?g|gif|svg|webp|pdf)$"


def broken(root: Path, path: str, body: str, names: Names) -> Iterator[str]:
    """Markdown links name files, from the note or the root; [[wiki links]] name notes. No URL is tried."""
    prose = re.sub(_CODE, "", body)
    for angled, plain in dict.fromkeys(re.findall(_MARKDOWN_LINK, prose)):
        without_anchor = (angled or plain).partition("#")[0]
        target = unquote(without_anchor).replace("\0", "")  # no path can hold a NUL
        if target and not re.match(_URL, target) and not _exists(root, path, target):
            yield target
    for name in dict.fromkeys(re.findall(_WIKI_LINK, prose)):
        if not re.search(_ATTACHMENT, name) and not names.find(name):
            yield f"[[{name}]]"


def _exists(root: Path, note: str, target: str) -> bool:
    places = ((root / note).parent / target, root / target.lstrip("/"))
    return any(
        os.path.exists(os.path.normpath(place))  # noqa: PTH110 (pathlib's raises for a name that is too long)
        for place in places
    )
