"""The links in a note that lead nowhere."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from orgos.features.knowledge.notes import Names

_CODE = r"(?ms)^ *(```|~~~).*?(?:^ *\1|\Z)|`[^`\n]*`"
_LINK = r"\]\(\s*(?:<([^<>\n]{1,500})>|((?:[^()\s]|\([^()\s]{0,200}\)){1,500}))(?: +[\"'][^\n)]*)?\s*\)"
_WIKI = r"\[\[([^\[\]|#\n]{1,500})[^\[\]\n]{0,500}\]\]"


def broken(root: Path, path: str, body: str, names: Names) -> Iterator[str]:
    """Markdown links name files, from the note or the root; [[wiki links]] name notes. No URL is tried."""
    prose = re.sub(_CODE, "", body)
    for angled, plain in dict.fromkeys(re.findall(_LINK, prose)):
        target = unquote((angled or plain).partition("#")[0]).replace("\0", "")
        if target and not re.match(r"(?i)[a-z][a-z0-9+.-]*:|//", target):
            places = (root / os.path.dirname(path) / target, root / target.lstrip("/"))
            if not any(os.path.exists(os.path.normpath(place)) for place in places):
                yield target
    for name in dict.fromkeys(re.findall(_WIKI, prose)):
        attachment = re.search(r"(?i)\.(png|jpe?g|gif|svg|webp|pdf)$", name)
        if not attachment and not names.find(name):
            yield f"[[{name}]]"
