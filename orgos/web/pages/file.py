"""A file of the company, as a link in someone's Markdown or a task's header names it."""

from pathlib import Path
from typing import NamedTuple, TypedDict

from markupsafe import Markup

from orgos.core.company import Company
from orgos.files import header, text
from orgos.files.errors import OrgosError
from orgos.web import markdown
from orgos.web.address import Address
from orgos.web.rendering import Frame, Page

_LARGEST_FILE = 16 * text.MIB


class Document(NamedTuple):
    path: str
    header: str
    html: Markup


class _Values(TypedDict):
    document: Document


def read_page(company: Company, here: Address) -> Page:
    with company.read() as snap:
        frame = Frame(snap)
    return Page("file.html", frame, _Values(document=read_document(company.root, here["path"])))


def read_document(root: Path, path: str) -> Document:
    true_path = markdown.showable_path(root, path)
    if true_path is None:
        raise OrgosError("is not a file of this company, or is a hidden one. Check the path.", path or "''")
    return render_document(root, true_path, text.read(root, true_path, _LARGEST_FILE))


def render_document(root: Path, path: str, content: str) -> Document:
    ending = path.rpartition(".")[2].lower()
    if f".{ending}" not in text.MARKDOWN:
        return Document(path=path, header="", html=markdown.render_code(content, language=ending))
    try:
        parts = header.split(content, path)
    except OrgosError:  # a file whose header never closes is still worth reading
        return Document(path=path, header="", html=markdown.render(content, root, path))
    return Document(path=path, header=parts.header.strip(), html=markdown.render(parts.body, root, path))
