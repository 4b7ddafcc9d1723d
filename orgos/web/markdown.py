"""Agents' Markdown as HTML that runs nothing, loads nothing remote, and names no file outside the company."""

import os
import posixpath
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote, urlencode, urlsplit

import pygments
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

from orgos.files import text

# No SVG, which can carry a script.
IMAGES = {
    "png": "image/png",
    "jpg": "image/jpeg",
    "jpeg": "image/jpeg",
    "gif": "image/gif",
    "webp": "image/webp",
}
RENDERED, HIGHLIGHTED = 200_000, 30_000  # characters; longer text is shown whole, but plain
_BOXES = {"[ ] ": "☐ ", "[x] ": "☑ ", "[X] ": "☑ "}


def render(source: str, root: Path, path: str = "") -> Markup:
    """`path` is where the text came from, which its links start from."""
    if len(source) > RENDERED:
        return code(source, "")
    tokens = _PARSER.parse(text.printable(source))
    for block in tokens:
        if block.type in ("heading_open", "heading_close"):
            block.tag = f"h{min(int(block.tag[1]) + 2, 6)}"  # below the page's own
        elif block.children:
            block.children = list(_confined(block.children, root, posixpath.dirname(path)))
    return Markup(_PARSER.renderer.render(tokens, _PARSER.options, {}))


def code(source: str, language: str) -> Markup:
    return Markup("<pre><code>{}</code></pre>").format(Markup(_highlight(source, language)) or source)


def inside(root: Path, path: str) -> str | None:
    """The true path of a file that may be shown: in the company, and not hidden as `.git/` and `.env` are."""
    with suppress(OSError, ValueError):
        real = Path(os.path.realpath(root / path))
        found = real.relative_to(root)
        if real.is_file() and not any(part.startswith(".") for part in found.parts):
            return found.as_posix()
    return None


def image_type(path: str) -> str | None:
    return IMAGES.get(path.rpartition(".")[2].lower())


def _confined(tokens: list[Token], root: Path, folder: str) -> Iterator[Token]:
    """A link that may not be followed becomes its words, and an image that may not be loaded its description."""
    live = False
    if tokens[0].type == "text" and (box := _BOXES.get(tokens[0].content[:4])):
        tokens[0].content = box + tokens[0].content[4:]
    for token in tokens:
        if token.type == "link_open":
            target = str(token.attrs["href"])
            href = target if _is_remote(target) else _local(target, root, folder)
            token.attrs = {"href": href or "", "rel": "noopener noreferrer"}
            live = bool(href)
        if token.type == "image":
            source = _local(str(token.attrs["src"]), root, folder)
            if not (source and image_type(source)):
                yield Token(
                    "text", "", 0, content=f"[image not loaded{token.content and ': '}{token.content}]"
                )
                continue
            token.attrs["src"] = source
        if live or token.type not in ("link_open", "link_close"):
            yield token


def _is_remote(target: str) -> bool:
    return target.lower().startswith(("https://", "http://", "mailto:"))


def _local(target: str, root: Path, folder: str) -> str | None:
    """Agents write paths from the file's folder and from the root alike."""
    with suppress(ValueError):
        parts = urlsplit(target)
        for start in () if parts.scheme or parts.netloc else (folder, ""):
            if found := inside(root, posixpath.join(start, unquote(parts.path))):
                return f"/file?{urlencode({'path': found})}"
    return None


def _highlight(source: str, language: str, attributes: str = "") -> str:
    """Empty where the text is to stay plain."""
    with suppress(ClassNotFound):
        if language and len(source) <= HIGHLIGHTED:
            return pygments.highlight(source, get_lexer_by_name(language), HtmlFormatter(nowrap=True))
    return ""


_PARSER = MarkdownIt("js-default", {"html": False, "highlight": _highlight})
