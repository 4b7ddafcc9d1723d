"""`orgos dashboard`."""

import os
from collections.abc import Callable
from contextlib import suppress
from threading import Event

import click

from orgos.cli import extras
from orgos.cli.base import Call, command, say
from orgos.cli.running import stoppable
from orgos.core.company import Company
from orgos.core.state.roles import FOUNDER
from orgos.files.errors import OrgosError

DEFAULT_PORT = 8765
_PORT_RANGE = click.IntRange(min=0, max=65535)


@command()
@click.option(
    "--port", type=_PORT_RANGE, metavar="N", help=f"By default {DEFAULT_PORT}; 0 takes any free one."
)
@click.option(
    "--webhook-port", type=_PORT_RANGE, metavar="N", help="Take GitHub's and inbound hooks on this port."
)
def dashboard(call: Call, *, port: int | None, webhook_port: int | None) -> None:
    """Serve the founder's dashboard on this machine, until Ctrl-C.

    Open the link that it prints: whoever has it acts as the founder. It starts no scheduled job; for both
    in one process use `orgos serve --dashboard`. If one is running already, it prints the link of that one.

    Example:
      orgos dashboard --port 8765
    """
    if (call.identity or FOUNDER).casefold() != FOUNDER:
        raise OrgosError("the dashboard is the founder's. A role uses the command line or `orgos mcp`.")
    if webhook_port is None and _show_running(call, port):
        return
    with stoppable(), suppress(KeyboardInterrupt):
        serve(call.company, port, webhook_port, show=call.show)


def _show_running(call: Call, port: int | None) -> bool:
    """Print the link of a running dashboard, unless another port is asked for. False if there is none."""
    _require_startable()
    from orgos.web import server, way_in

    running = way_in.find(call.company.own)
    if running is None or port not in (None, running.port):
        return False
    if not running.token:
        raise OrgosError(
            f"a dashboard runs on port {running.port}, and has printed its link again where it was started. "
            "To start another: orgos dashboard --port 0"
        )
    url = server.link_to(running)
    call.show({"url": url, "webhook": None}, f"Dashboard: {url}")
    say("It was running already.")
    return True


def _require_startable() -> None:
    if os.environ.get("ORGOS_ROLE") or os.environ.get("ORGOS_RUN"):
        raise OrgosError("the dashboard is the founder's, and does not start inside an agent's run.")
    extras.require("web", "the dashboard")


def _print_words(data: object, words: str) -> None:
    click.echo(words)


def serve(
    company: Company,
    port: int | None = None,
    webhook_port: int | None = None,
    stop: Event | None = None,
    show: Callable[[object, str], None] = _print_words,
) -> None:
    """Print the link, and block until `stop` or Ctrl-C. `orgos serve --dashboard` calls it too."""
    _require_startable()
    from orgos.web import server, way_in
    from orgos.web.warm_up import warm_up

    with (
        server.listen(company, DEFAULT_PORT if port is None else port, webhook_port) as listening,
        way_in.offering(company.own, listening.running, lambda: say(f"Dashboard: {listening.url}")),
    ):
        warm_up(company)
        show({"url": listening.url, "webhook": listening.webhook}, f"Dashboard: {listening.url}")
        if listening.webhook:
            say("\n".join(server.describe_webhooks(company, listening.webhook)))
        if stop:
            stop.wait()
        else:
            listening.wait()


def serve_webhooks(company: Company, port: int, stop: Event) -> None:
    """The webhook port alone, until `stop`. So a service's log gets no link that acts as the founder."""
    from orgos.web import server

    with server.listen_for_webhooks(company, port) as github_url:
        say("\n".join(server.describe_webhooks(company, github_url)))
        stop.wait()
