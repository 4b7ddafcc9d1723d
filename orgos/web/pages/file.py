"""A file of the company, as a link in someone's Markdown or a task's header names it."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from markupsafe import Markup

from orgos.core.company import Company
from orgos.files import header, text
from orgos.files.errors import OrgosError
from orgos.web import markdown, view
from orgos.web.view import Address, Values


class Document(NamedTuple):
    path: str
    header: str
    html: Markup


def values(company: Company, here: Address) -> Values:
    with company.read() as snap:
        found = view.frame(snap)
    return found | {"document": read(company.root, here["path"])}


def read(root: Path, path: str) -> Document:
    found = markdown.inside(root, path)
    if found is None:
        raise OrgosError("is not a file of this company, or is a hidden one. Check the path.", path or "''")
    return document(root, found, text.read(root, found, 16 * text.MIB))


def document(root: Path, path: str, content: str) -> Document:
    suffix = path.rpartition(".")[2].lower()
    if suffix not in ("md", "markdown"):
        return Document(path, "", markdown.code(content, suffix))
    parts = header.Parts("", 1, content)
    with suppress(OrgosError):  # a header that never closes is still worth reading
        parts = header.split(content, path)
    return Document(path, parts.header.strip(), markdown.render(parts.body, root, path))
