"""Markdown as a terminal shows it."""

import os
import re
import sys

from orgos.files import text

_BOLD = "\x1b[1m"
_UNDERLINED = "\x1b[4m"
_RED = "\x1b[31m"
_YELLOW = "\x1b[33m"
_CYAN = "\x1b[36m"
_PLAIN = "\x1b[0m"
# In the order in which they are applied. Each pattern's group is what stays, in that style.
_STYLES = {
    r"`([^`\n]+)`": _CYAN,
    r"(?<=🔴 )\*\*(.+?)\*\*": _RED + _BOLD,
    r"(?<=🟡 )\*\*(.+?)\*\*": _YELLOW + _BOLD,
    r"\*\*(.+?)\*\*": _BOLD,
    r"(?m)^#+ (.*)": _BOLD + _UNDERLINED,
}


def of_markdown(page: str) -> str:
    """In colour for a terminal, and anywhere else the Markdown itself. It is safe to print."""
    page = text.printable(page)
    if sys.stdout.isatty() and not os.environ.get("NO_COLOR"):
        for pattern, style in _STYLES.items():
            page = re.sub(pattern, rf"{style}\g<1>{_PLAIN}", page)
    return page
