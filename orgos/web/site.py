"""The dashboard's routes."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from urllib.parse import parse_qsl

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from orgos.core.company import Company
from orgos.files import text
from orgos.files.errors import OrgosError
from orgos.web import actions, guard, markdown, view
from orgos.web.changes import Changes
from orgos.web.pages import board, file, knowledge, runs, signals, team, today
from orgos.web.view import Address, Values

Page = Callable[[Company, Address], Values]
PAGES: dict[str, tuple[str, Page]] = {
    "/": ("today", today.values),
    "/team": ("team", team.values),
    "/board": ("board", board.values),
    "/signals": ("signals", signals.values),
    "/runs": ("runs", runs.values),
    "/knowledge": ("knowledge", knowledge.values),
    "/file": ("file", file.values),
}
FORM_LIMIT = 4 * text.MIB  # a signal of 1 MiB, percent-encoded


def build(company: Company, changes: Changes) -> Starlette:
    return Starlette(
        routes=[
            *(Route(path, partial(_show, company, changes)) for path in PAGES),
            Route("/do/{action}", partial(_do, company), methods=["POST"]),
            Mount("/static", StaticFiles(directory=Path(__file__).with_name("static"))),
        ]
    )


async def _show(company: Company, changes: Changes, request: Request) -> Response:
    """An open page asks again twice a second, with the version that it has."""
    version = changes.version  # before the files are read, so that no change falls in between
    if request.headers.get("if-none-match") == version:
        return Response(status_code=304)
    return await run_in_threadpool(_draw, company, Address(request.url.path, request.query_params), version)


def _draw(company: Company, here: Address, version: str) -> Response:
    template, page = PAGES[here.path]
    kind = markdown.image_type(here["path"]) if template == "file" else None
    if kind and (image := markdown.inside(company.root, here["path"])):
        return FileResponse(company.root / image, media_type=kind)
    shared, status = {"here": here, "version": version, "company": company.root.name, "clock": ""}, 200
    try:
        values = page(company, here)
    except OrgosError as error:
        template, values, status = "error", {"message": str(error)}, 404 if here.query else 503
    return HTMLResponse(view.render(template, shared | values), status)


async def _do(company: Company, request: Request) -> Response:
    """The answer is one sentence, whether it says what was done or why not."""
    action, body = actions.ACTIONS.get(request.path_params["action"]), await guard.body(request, FORM_LIMIT)
    if action is None:
        return PlainTextResponse(f"There is no such action. Use one of: {', '.join(actions.ACTIONS)}.", 404)
    if body is None:
        return PlainTextResponse("That is over the limit of 1 MiB. Put it in a file, and name that.", 413)
    form = actions.Form(parse_qsl(body.decode(errors="replace")))
    try:
        said, status = await run_in_threadpool(action, company, form), 200
    except OrgosError as error:
        said, status = str(error), 400
    return PlainTextResponse(said.encode(errors="replace"), status)
