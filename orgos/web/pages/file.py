"""A file of the company or of a vault, as a link in someone's Markdown or a task's header names it."""

from pathlib import Path
from typing import NamedTuple, TypedDict

from markupsafe import Markup
from starlette.responses import FileResponse

from orgos.core.company import Company
from orgos.features.knowledge import catalog, find, standing
from orgos.features.knowledge.standing import Caveat
from orgos.files import header, text
from orgos.files.errors import OrgosError
from orgos.web import markdown, showable, warm_signals
from orgos.web.address import Address, link
from orgos.web.rendering import Frame, Page
from orgos.web.showable import Showable

_LARGEST_FILE = 16 * text.MIB
_IMAGE = Markup('<img src="{href}" alt="{name}">')
_PDF = Markup('<p>It is a PDF. <a href="{href}">Open {name}</a></p>')
_DOWNLOAD = Markup('<p>It is not text that this page can show. <a href="{href}">Download {name}</a></p>')


class Document(NamedTuple):
    path: str
    html: Markup
    header: str = ""
    caveats: tuple[Caveat, ...] = ()
    unsealed_edits: Markup | None = None


class _Values(TypedDict):
    document: Document | None
    candidates: list[str]  # where a wiki link could mean several files


def read_page(company: Company, here: Address) -> Page:
    with warm_signals.read(company) as snap:
        frame = Frame(snap)
    paths = _paths_meant(frame.files, here)
    if len(paths) > 1:
        return Page("file.html", frame, _Values(document=None, candidates=paths))
    return Page("file.html", frame, _Values(document=read_document(company, paths[0]), candidates=[]))


def attachment(company: Company, here: Address) -> FileResponse | None:
    """The file itself, where it is a picture or a PDF, or its download was asked for."""
    media_type = showable.media_type(here["path"] or here["name"])
    if not (media_type or here["download"]):
        return None
    with company.read() as snap:
        files = Showable(snap.root, snap.vaults.values())
    path, *others = _paths_meant(files, here)
    true_path = files.true_path(path)
    if others or true_path is None:
        return None
    file = company.root / true_path
    if media_type:
        return FileResponse(file, media_type=media_type)
    # Never under its own type: an agent's HTML or SVG would run as one of the founder's pages.
    return FileResponse(file, media_type="application/octet-stream", filename=file.name)


def read_document(company: Company, path: str) -> Document:
    """As roles are given it, with whatever keeps it from counting. Call it outside the company's lock."""
    with company.read() as snap:
        files = Showable(snap.root, snap.vaults.values())
        true_path = files.true_path(path)
        caveats = standing.caveats(snap, true_path or path)
    change = next((caveat.change for caveat in caveats if caveat.change), None)
    if change and change.sealed is not None:
        edits = markdown.render_code("\n".join(change.diff()), language="diff")
        document = _render(files, change.path, change.sealed)._replace(unsealed_edits=edits)
    elif true_path:
        document = _read_file(files, true_path)
    elif path.startswith(f"{catalog.EXPORTS}/"):  # hidden, but part of the knowledge base
        document = _render(files, path, find.read(company, path))
    else:
        raise OrgosError("is not a file of this company, or is a hidden one. Check the path.", path or "''")
    return document._replace(caveats=tuple(caveats))


def _paths_meant(files: Showable, here: Address) -> list[str]:
    """At least one."""
    name = here["name"]
    if not name:
        return [here["path"]]
    if paths := files.named(name, written_in=here["beside"]):
        return paths
    raise OrgosError(f"[[{text.one_line(name)}]] names no file of the company or of a vault.")


def _read_file(files: Showable, path: str) -> Document:
    name = Path(path).name
    if showable.media_type(path):
        form = _IMAGE if showable.is_image(path) else _PDF
        return Document(path=path, html=form.format(href=link("/file", path=path), name=name))
    try:
        return _render(files, path, text.read(files.root, path, _LARGEST_FILE))
    except OrgosError:
        if path.lower().endswith(text.MARKDOWN):
            raise  # a note is meant to be text, and the error says how to mend it
    href = link("/file", path=path, download="yes")
    return Document(path=path, html=_DOWNLOAD.format(href=href, name=name))


def _render(files: Showable, path: str, content: str) -> Document:
    ending = path.rpartition(".")[2].lower()
    if f".{ending}" not in text.MARKDOWN:
        return Document(path=path, html=markdown.render_code(content, language=ending))
    try:
        parts = header.split(content, path)
    except OrgosError:  # a file whose header never closes is still worth reading
        return Document(path=path, html=markdown.render(content, files, path))
    return Document(path=path, header=parts.header.strip(), html=markdown.render(parts.body, files, path))
