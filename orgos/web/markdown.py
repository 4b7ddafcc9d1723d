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
_IMAGE_TYPES = {
    "png": "image/png",
    "jpg": "image/jpeg",
    "jpeg": "image/jpeg",
    "gif": "image/gif",
    "webp": "image/webp",
}
# In characters. Longer text is shown whole, but plain.
LONGEST_RENDERED = 200_000
_LONGEST_HIGHLIGHTED = 30_000
_CHECKBOXES = {"[ ] ": "☐ ", "[x] ": "☑ ", "[X] ": "☑ "}
_PAGE_HEADING_LEVELS = 2  # h1 and h2 are the page's own
_LOWEST_HEADING = 6


def render(source: str, root: Path, path: str = "") -> Markup:
    """`path` is where the text came from, which its links start from."""
    if len(source) > LONGEST_RENDERED:
        return render_code(source, language="")
    tokens = _PARSER.parse(text.printable(source))
    for block in tokens:
        if block.type in ("heading_open", "heading_close"):
            level = int(block.tag.removeprefix("h")) + _PAGE_HEADING_LEVELS
            block.tag = f"h{min(level, _LOWEST_HEADING)}"
        elif block.children:
            _draw_checkbox(block.children[0])
            block.children = list(_confined(block.children, root, folder=posixpath.dirname(path)))
    return Markup(_PARSER.renderer.render(tokens, _PARSER.options, {}))


def render_code(source: str, language: str) -> Markup:
    highlighted = Markup(_highlight(source, language))
    return Markup("<pre><code>{}</code></pre>").format(highlighted or source)


def showable_path(root: Path, path: str) -> str | None:
    """The true path of a file that may be shown: in the company, and not hidden as `.git/` and `.env` are."""
    with suppress(OSError, ValueError):
        file = Path(os.path.realpath(root / path))
        relative = file.relative_to(root)
        if file.is_file() and not any(part.startswith(".") for part in relative.parts):
            return relative.as_posix()
    return None


def image_type(path: str) -> str | None:
    return _IMAGE_TYPES.get(path.rpartition(".")[2].lower())


def _draw_checkbox(first: Token) -> None:
    for typed, box in _CHECKBOXES.items():
        if first.type == "text" and first.content.startswith(typed):
            first.content = box + first.content.removeprefix(typed)


def _confined(tokens: list[Token], root: Path, folder: str) -> Iterator[Token]:
    """A link that may not be followed becomes its words, and an image that may not be loaded its description."""
    href = None  # of the latest link
    for token in tokens:
        if token.type == "image":
            yield _confined_image(token, root, folder)
        elif token.type == "link_open":
            target = str(token.attrs["href"])
            href = target if _is_remote(target) else _local_href(target, root, folder)
            if href:
                token.attrs = {"href": href, "rel": "noopener noreferrer"}
                yield token
        elif href or token.type != "link_close":
            yield token


def _confined_image(image: Token, root: Path, folder: str) -> Token:
    href = _local_href(str(image.attrs["src"]), root, folder)
    if href and image_type(href):
        image.attrs["src"] = href
        return image
    description = f": {image.content}" if image.content else ""
    return Token(type="text", tag="", nesting=0, content=f"[image not loaded{description}]")


def _is_remote(target: str) -> bool:
    return target.lower().startswith(("https://", "http://", "mailto:"))


def _local_href(target: str, root: Path, folder: str) -> str | None:
    with suppress(ValueError):
        url = urlsplit(target)
        if url.scheme or url.netloc:
            return None
        # Agents write paths from the file's folder and from the root alike.
        for start in (folder, ""):
            if path := showable_path(root, posixpath.join(start, unquote(url.path))):
                return "/file?" + urlencode({"path": path})
    return None


def _highlight(source: str, language: str, attributes: str = "") -> str:
    """Empty where the text is to stay plain. The parser passes `attributes`, which mean nothing here."""
    with suppress(ClassNotFound):
        if language and len(source) <= _LONGEST_HIGHLIGHTED:
            return pygments.highlight(source, get_lexer_by_name(language), HtmlFormatter(nowrap=True))
    return ""


_PARSER = MarkdownIt("js-default", {"html": False, "highlight": _highlight})
