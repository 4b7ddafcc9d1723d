"""The dashboard's routes."""

from collections.abc import Callable
from functools import partial
from http import HTTPStatus
from pathlib import Path
from urllib.parse import parse_qsl

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from orgos.core.company import Company
from orgos.files import text
from orgos.files.errors import OrgosError
from orgos.web import actions, guard, rendering
from orgos.web.address import Address
from orgos.web.changes import Changes
from orgos.web.forms import Done, Form, OutdatedError, UsedKeys
from orgos.web.pages import board, file, knowledge, runs, signals, talk, team, today
from orgos.web.rendering import Page

PAGES: dict[str, Callable[[Company, Address], Page]] = {
    "/": today.read_page,
    "/team": team.read_page,
    "/board": board.read_page,
    "/signals": signals.read_page,
    "/runs": runs.read_page,
    "/knowledge": knowledge.read_page,
    "/talk": talk.read_page,
    "/file": file.read_page,
}
_LARGEST_FORM = 4 * text.MIB  # a signal of 1 MiB, percent-encoded


def build(company: Company, changes: Changes) -> Starlette:
    return Starlette(
        routes=[
            *(Route(path, partial(_get_page, company, changes)) for path in PAGES),
            Route("/do/{action}", partial(_post_action, company, UsedKeys()), methods=["POST"]),
            Mount("/static", StaticFiles(directory=Path(__file__).with_name("static"))),
        ],
        exception_handlers={HTTPStatus.NOT_FOUND: partial(_no_such_page, company, changes)},
    )


def _no_such_page(company: Company, changes: Changes, request: Request, _error: Exception) -> Response:
    here = Address(request.url.path, request.query_params)
    message = "There is no page at this address. Choose one from the menu."
    page = rendering.render_error(company.root.name, message, here, changes.version)
    return HTMLResponse(page, HTTPStatus.NOT_FOUND)


async def _get_page(company: Company, changes: Changes, request: Request) -> Response:
    """An open page asks again twice a second, with the version that it has."""
    version = changes.version  # before the files are read, so that no change falls in between
    if request.headers.get("if-none-match") == version:
        return Response(status_code=HTTPStatus.NOT_MODIFIED)
    here = Address(request.url.path, request.query_params)
    return await run_in_threadpool(draw, company, here, version)


def draw(company: Company, here: Address, version: str) -> Response:
    try:
        if here.path == "/file" and (attachment := file.attachment(company, here)):
            return attachment
        page = PAGES[here.path](company, here)
    except OrgosError as error:
        # With no query, nothing was asked for that could be missing: the company itself cannot be read.
        status = HTTPStatus.NOT_FOUND if here.query else HTTPStatus.SERVICE_UNAVAILABLE
        return HTMLResponse(rendering.render_error(company.root.name, str(error), here, version), status)
    return HTMLResponse(rendering.render_page(page, here, version))


async def _post_action(company: Company, used: UsedKeys, request: Request) -> Response:
    """The answer is one sentence, whether it says what was done or why not."""
    body = await guard.read_body(request, _LARGEST_FORM)
    action = actions.ACTIONS.get(request.path_params["action"])
    if action is None:
        return _sentence(
            f"There is no such action. Use one of: {', '.join(actions.ACTIONS)}.", HTTPStatus.NOT_FOUND
        )
    if body is None:
        message = "That is over the limit of 1 MiB. Put it in a file, and name that."
        return _sentence(message, HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
    form = Form(parse_qsl(body.decode(errors="replace")))
    try:
        with used.use(form):
            done = await run_in_threadpool(action, company, form)
    except OutdatedError as error:
        return _sentence(str(error), HTTPStatus.CONFLICT)
    except OrgosError as error:
        return _sentence(str(error), HTTPStatus.BAD_REQUEST)
    if not isinstance(done, Done):
        return _sentence(done, HTTPStatus.OK)
    response = _sentence(done.message, HTTPStatus.OK)
    response.headers["location"] = done.go_to
    return response


def _sentence(message: str, status: HTTPStatus) -> Response:
    return PlainTextResponse(message.encode(errors="replace"), status)
