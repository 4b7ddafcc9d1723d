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


class AnswerJson(TypedDict):
    message: str
    signal: str | None


def route(company: Company) -> Route:
    receiver = Receiver(company)

    async def deliver(request: Request) -> Response:
        name = request.path_params["name"].rstrip("/")  # senders follow no redirect
        try:
            body = await guard.read_body(request, payload.LARGEST)
        except ClientDisconnect:
            return Response(status_code=HTTPStatus.BAD_REQUEST)  # nobody is left to read it
        # On a thread, since either may wait for the company's lock.
        if body is None:
            return _respond(await run_in_threadpool(receiver.refuse_oversized, name))
        delivery = Delivery(headers=dict(request.headers), body=body)
        return _respond(await run_in_threadpool(receiver.receive, name, delivery))

    return Route("/hooks/{name:path}", deliver, methods=["POST"])


def _respond(answer: Answer) -> Response:
    headers = {"retry-after": str(answer.retry_after)} if answer.retry_after else {}
    return JSONResponse(AnswerJson(message=answer.message, signal=answer.signal), answer.status, headers)
