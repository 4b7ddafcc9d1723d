"""Listening, on loopback only."""

import os
import secrets
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

import uvicorn
from starlette.applications import Starlette
from starlette.types import ASGIApp

from orgos.adapters.github import poll
from orgos.core.company import Company
from orgos.features.inbound import receiving
from orgos.features.inbound import settings as inbound
from orgos.features.serve import WEBHOOK_SECRET
from orgos.files.errors import OrgosError
from orgos.web import changes, github_webhook, inbound_hooks, site
from orgos.web.guard import Guard
from orgos.web.way_in import Running

HOST = "127.0.0.1"
_TOKEN_BYTES = 24


class Listening(NamedTuple):
    url: str  # with the token, which is in this process's memory and nowhere else
    webhook: str | None
    running: Running
    wait: Callable[[], None]


@contextmanager
def listen(company: Company, port: int, webhook_port: int | None = None) -> Iterator[Listening]:
    """Serve on threads of its own until the block ends. Port 0 is any free one."""
    folders = _watched_folders(company)
    token = secrets.token_urlsafe(_TOKEN_BYTES)
    with ExitStack() as stack:
        listener = stack.enter_context(_bind(port, "--port"))
        webhook_url = None
        if webhook_port is not None:
            webhook_url = stack.enter_context(listen_for_webhooks(company, webhook_port))
        pages = site.build(company, stack.enter_context(changes.watching(folders)))
        thread = stack.enter_context(_serving(Guard(pages, token, _port_of(listener)), listener))
        running = Running(port=_port_of(listener), token=token)
        yield Listening(url=link_to(running), webhook=webhook_url, running=running, wait=thread.join)


def link_to(running: Running) -> str:
    return f"http://{HOST}:{running.port}/?token={running.token}"


def _watched_folders(company: Company) -> list[Path]:
    with company.read() as snap:
        vaults = [vault for vault in snap.vaults.values() if vault.is_dir()]
    # In a vault around the company, each look at a page would count as a change.
    return [company.root, *(vault for vault in vaults if not company.root.is_relative_to(vault))]


@contextmanager
def listen_for_webhooks(company: Company, port: int) -> Iterator[str]:
    """Yields the URL of GitHub's."""
    secret = os.environ.get(WEBHOOK_SECRET, "")
    if not secret:
        _require_inbound_hook(company)
    with _bind(port, "--webhook-port") as listener:
        routes = [inbound_hooks.route(company)]
        if secret:
            routes.append(github_webhook.route(secret, poll=partial(poll.now, company)))
        with _serving(Starlette(routes=routes), listener):
            yield f"http://{HOST}:{_port_of(listener)}/github"


def _require_inbound_hook(company: Company) -> None:
    with company.read() as snap:
        if inbound.written(snap) == {}:
            remedy = f"Set {WEBHOOK_SECRET} to the one that GitHub has, or add 'inbound' to company.yaml."
            raise OrgosError(f"the webhook needs a secret. {remedy}")


def describe_webhooks(company: Company, github_url: str) -> list[str]:
    """A line for each address that the webhook port takes."""
    lines = [f"GitHub's webhook: {github_url}"] if os.environ.get(WEBHOOK_SECRET) else []
    base = github_url.removesuffix("/github")
    with company.read() as snap:
        for name, hook in inbound.usable(snap).items():
            line = f"Hook: {base}/hooks/{name}"
            if not receiving.secret_of(hook):
                line += f", which refuses every delivery, since {hook.secret_env} is not set"
            lines.append(line)
    return lines


def _port_of(listener: socket.socket) -> int:
    _, port = listener.getsockname()
    return int(port)


def _bind(port: int, option: str) -> socket.socket:
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        reason = os.strerror(error.errno or 0).lower()
        raise OrgosError(f"cannot listen on port {port}: {reason}. Choose another with {option} N.") from None
    # Connections inherit this. Without it each small answer waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


@contextmanager
def _serving(app: ASGIApp, listener: socket.socket) -> Iterator[threading.Thread]:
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
    thread = threading.Thread(target=server.run, args=([listener],), name="dashboard", daemon=True)
    thread.start()
    try:
        yield thread
    finally:
        server.should_exit = True
        thread.join()
