"""Listening, on loopback only."""

import os
import secrets
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import NamedTuple

import uvicorn
from starlette.types import ASGIApp

from orgos.adapters.github import poll
from orgos.core.company import Company
from orgos.features.serve import WEBHOOK_SECRET
from orgos.files.errors import OrgosError
from orgos.web import changes, site, webhook
from orgos.web.guard import Guard

HOST = "127.0.0.1"


class Listening(NamedTuple):
    url: str  # with the token, which is in this process's memory and nowhere else
    webhook: str | None
    wait: Callable[[], None]


@contextmanager
def listen(company: Company, port: int, webhook_port: int | None = None) -> Iterator[Listening]:
    """Serve on threads of its own until the block ends. Port 0 is any free one."""
    secret, token = os.environ.get(WEBHOOK_SECRET, ""), secrets.token_urlsafe(24)
    if webhook_port is not None and not secret:
        raise OrgosError(f"the webhook needs a secret. Set {WEBHOOK_SECRET} to the one that GitHub has.")
    with company.read() as snap:
        # In a vault around the company, each look at a page would count as a change.
        vaults = [it for it in snap.vaults.values() if it.is_dir() and not company.root.is_relative_to(it)]
    with ExitStack() as stack:
        door, hook = stack.enter_context(_bind(port, "--port")), None
        if webhook_port is not None:
            hatch = stack.enter_context(_bind(webhook_port, "--webhook-port"))
            stack.enter_context(_serving(webhook.build(secret, partial(poll.now, company)), hatch))
            hook = f"http://{HOST}:{hatch.getsockname()[1]}/github"
        pages = site.build(company, stack.enter_context(changes.watching([company.root, *vaults])))
        port = door.getsockname()[1]
        thread = stack.enter_context(_serving(Guard(pages, token, port), door))
        yield Listening(f"http://{HOST}:{port}/?token={token}", hook, thread.join)


def _bind(port: int, option: str) -> socket.socket:
    try:
        door = socket.create_server((HOST, port))
    except OSError as error:
        reason = os.strerror(error.errno or 0).lower()
        raise OrgosError(f"cannot listen on port {port}: {reason}. Choose another with {option} N.") from None
    # Connections inherit this. Without it each small answer waits 40 ms for an acknowledgement.
    door.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return door


@contextmanager
def _serving(app: ASGIApp, door: socket.socket) -> Iterator[threading.Thread]:
    config = uvicorn.Config(
        app,
        access_log=False,  # it would hold the token
        log_config=None,
        lifespan="off",
        ws="none",
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=2,
    )
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=([door],), name="dashboard", daemon=True)
    thread.start()
    try:
        yield thread
    finally:
        server.should_exit = True
        thread.join()
