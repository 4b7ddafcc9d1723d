"""Agents' Markdown as HTML that runs nothing, loads nothing remote, and names no file that may not be shown."""

from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import unquote, urlencode, urlsplit

import pygments
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

from orgos.files import text
from orgos.web import markdown_rules, showable
from orgos.web.address import link
from orgos.web.showable import Showable

# In characters. Longer text is shown whole, but plain.
LONGEST_RENDERED = 200_000
_LONGEST_HIGHLIGHTED = 30_000
_CHECKBOXES = {"[ ] ": "☐ ", "[x] ": "☑ ", "[X] ": "☑ "}
_PAGE_HEADING_LEVELS = 2  # h1 and h2 are the page's own
_LOWEST_HEADING = 6


def render(source: str, files: Showable, path: str = "") -> Markup:
    """`path` is where the text came from, which its links start from."""
    if len(source) > LONGEST_RENDERED:
        return render_code(source, language="")
    tokens = _PARSER.parse(text.printable(source))
    for block in tokens:
        if block.type in ("heading_open", "heading_close"):
            level = int(block.tag.removeprefix("h")) + _PAGE_HEADING_LEVELS
            block.tag = f"h{min(level, _LOWEST_HEADING)}"
        elif block.type == "table_open":
            block.attrs["tabindex"] = "0"  # a wide one scrolls, which the keyboard must be able to do
        elif block.children:
            _draw_checkbox(block.children[0])
            block.children = list(_confined(block.children, files, path))
    return Markup(_PARSER.renderer.render(tokens, _PARSER.options, {}))


def render_code(source: str, language: str) -> Markup:
    highlighted = Markup(_highlight(source, language))
    return Markup("<pre><code>{}</code></pre>").format(highlighted or source)


def _draw_checkbox(first: Token) -> None:
    for typed, box in _CHECKBOXES.items():
        if first.type == "text" and first.content.startswith(typed):
            first.content = box + first.content.removeprefix(typed)


def _confined(tokens: list[Token], files: Showable, path: str) -> Iterator[Token]:
    """A link that may not be followed becomes its words, and an image that may not be loaded its description."""
    href = None  # of the latest link
    for token in tokens:
        if token.type == "image":
            yield _confined_image(token, files, path)
        elif token.type == markdown_rules.WIKI_LINK:
            yield from _wiki_link(token, files, path)
        elif token.type == "link_open":
            target = str(token.attrs["href"])
            href = target if _is_remote(target) else _local_href(target, files, path)
            if href:
                token.attrs = {"href": href, "rel": "noopener noreferrer"}
                yield token
        elif href or token.type != "link_close":
            yield token


def _confined_image(image: Token, files: Showable, path: str) -> Token:
    href = _local_href(str(image.attrs["src"]), files, path)
    if href and showable.is_image(href):
        image.attrs["src"] = href
        return image
    description = f": {image.content}" if image.content else ""
    return _words(f"[image not loaded{description}]")


def _wiki_link(token: Token, files: Showable, path: str) -> Iterator[Token]:
    """It leads to its name and not to a path, since the name may mean several files."""
    name = token.meta["name"]
    if not files.named(name, written_in=path):
        yield Token(type="span_open", tag="span", nesting=1, attrs={"class": "dead-link"})
        yield _words(f"{token.content} [no such file]")
        yield Token(type="span_close", tag="span", nesting=-1)
        return
    href = link("/file", name=name, beside=path)
    if token.meta["embeds"] and showable.is_image(name):
        yield Token(type="image", tag="img", nesting=0, attrs={"src": href}, children=[_words(name)])
        return
    yield Token(type="link_open", tag="a", nesting=1, attrs={"href": href})
    yield _words(token.content)
    yield Token(type="link_close", tag="a", nesting=-1)


def _words(content: str) -> Token:
    return Token(type="text", tag="", nesting=0, content=content)


def _is_remote(target: str) -> bool:
    return target.lower().startswith(("https://", "http://", "mailto:"))


def _local_href(target: str, files: Showable, written_in: str) -> str | None:
    with suppress(ValueError):
        url = urlsplit(target)
        if url.scheme or url.netloc:
            return None
        if path := files.linked(unquote(url.path), written_in):
            return "/file?" + urlencode({"path": path})
    return None


def _highlight(source: str, language: str, attributes: str = "") -> str:
    """Empty where the text is to stay plain. The parser passes `attributes`, which mean nothing here."""
    with suppress(ClassNotFound):
        if language and len(source) <= _LONGEST_HIGHLIGHTED:
            return pygments.highlight(source, get_lexer_by_name(language), HtmlFormatter(nowrap=True))
    return ""


_PARSER = MarkdownIt("js-default", {"html": False, "breaks": True, "highlight": _highlight})
_PARSER.inline.ruler.before("link", markdown_rules.WIKI_LINK, markdown_rules.wiki_link)
_PARSER.inline.ruler.at("emphasis", markdown_rules.wide_emphasis)
