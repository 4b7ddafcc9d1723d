"""`POST /hooks/NAME`, on the webhook port."""

from http import HTTPStatus
from typing import TypedDict

from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from orgos.core.company import Company
from orgos.features.inbound import payload
from orgos.features.inbound.proofs import Delivery
from orgos.features.inbound.receiving import Answer, Receiver
from orgos.web import guard

_TOO_LARGE = Answer(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "The delivery is over the limit of 256 KiB.")


class AnswerJson(TypedDict):
    message: str
    signal: str | None


def route(company: Company) -> Route:
    receiver = Receiver(company)

    async def deliver(request: Request) -> Response:
        try:
            body = await guard.read_body(request, payload.LARGEST)
        except ClientDisconnect:
            return Response(status_code=HTTPStatus.BAD_REQUEST)  # nobody is left to read it
        if body is None:
            return _respond(_TOO_LARGE)
        delivery = Delivery(headers=dict(request.headers), body=body)
        # On a thread, since it may wait for the company's lock.
        return _respond(await run_in_threadpool(receiver.receive, request.path_params["name"], delivery))

    return Route("/hooks/{name}", deliver, methods=["POST"])


def _respond(answer: Answer) -> Response:
    headers = {"retry-after": str(answer.retry_after)} if answer.retry_after else {}
    return JSONResponse(AnswerJson(message=answer.message, signal=answer.signal), answer.status, headers)
