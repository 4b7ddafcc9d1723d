"""Chat and GitHub behind a proxy. Each proxy is a server on loopback, and relays only to the test's own service."""

import os
import select
import socket
import threading
from socketserver import BaseRequestHandler, ThreadingTCPServer

import pytest

from orgos.adapters.chat import http
from orgos.files import proxies
from tests.adapters.chat.service import TOKEN, Service
from tests.features.tasks.steps import show, submitted
from tests.team import hub, team

__all__ = ["hub", "team"]
FAR = "service.invalid"  # a name that only the proxy knows


class Relay(BaseRequestHandler):
    def handle(self):
        client, proxy = self.request, self.server
        opening = client.recv(65536)
        if proxy.manner == "silent":
            client.recv(1)
            return
        if proxy.manner == "garbled":
            client.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n")
            return
        with socket.create_connection(proxy.target) as service:
            if opening[0] == 5:
                client.sendall(b"\x05\x00")
                proxy.asked.append(client.recv(512))
                client.sendall(b"\x05\x00\x00\x01" + bytes(6))
            else:
                proxy.asked.append(opening)
                service.sendall(opening)
            other = {client: service, service: client}
            while data := (source := select.select(other, [], [])[0][0]).recv(65536):
                other[source].sendall(data)


@pytest.fixture
def proxy(monkeypatch):
    for name in list(os.environ):
        if name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    with ThreadingTCPServer(("127.0.0.1", 0), Relay) as server:
        server.daemon_threads = True
        server.manner = "sound"
        server.asked = []
        server.address = f"127.0.0.1:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        http._client.cache_clear()
        yield server
        http._client.cache_clear()
        server.shutdown()


@pytest.fixture
def service(office, proxy, monkeypatch):
    with Service("slack") as service:
        proxy.target = service.server_address
        monkeypatch.setenv("ORGOS_SLACK_WEBHOOK", f"http://{FAR}/hooks/{TOKEN}")
        office.append("company/company.yaml", "channels: {founder: {kind: slack}}\n")
        yield service
        service.shutdown()


@pytest.mark.parametrize("scheme", ["socks5://", "socks5h://", "socks://", "http://", ""])
def test_a_post_goes_through_the_proxy(office, proxy, service, monkeypatch, scheme):
    monkeypatch.setenv("all_proxy", scheme + proxy.address)
    monkeypatch.setenv("NO_PROXY", "localhost,[::1],fe80::/10,10.0.0.0/8")
    office.run("channel", "test")
    assert (len(service.posts), FAR.encode() in proxy.asked[0]) == (1, True)


@pytest.mark.parametrize("url", ["socks4://me:hunter2@{}", "http://me:hunter2@{}x", "http://"])
def test_a_proxy_that_cannot_be_used_is_named_without_its_password(office, proxy, service, monkeypatch, url):
    monkeypatch.setenv("ALL_PROXY", url.format(proxy.address))
    for command in ("channel test", "doctor"):
        said = office.run(*command.split(), code=None).out
        assert ("ALL_PROXY" in said, "hunter2" in said) == (True, False)
    monkeypatch.setenv("ORGOS_SLACK_WEBHOOK", f"{service.url}/hooks/{TOKEN}")
    office.run("channel", "test")  # this machine needs no proxy


@pytest.mark.parametrize("manner", ["silent", "garbled"])
def test_a_proxy_that_misbehaves_fails_the_request(office, proxy, service, monkeypatch, manner):
    monkeypatch.setattr(http, "TIMEOUT", 0.2)
    monkeypatch.setenv("ALL_PROXY", f"socks5://{proxy.address}")
    proxy.manner = manner
    assert "through the proxy" in office.run("channel", "test", code=1).out


def test_missing_certificates_are_named(office, service, monkeypatch):
    monkeypatch.setenv("ORGOS_SLACK_WEBHOOK", f"{service.url}/hooks/{TOKEN}")
    monkeypatch.setenv("SSL_CERT_FILE", str(office.root / "gone.pem"))
    assert "SSL_CERT_FILE" in office.run("channel", "test", code=1).out


def test_ticks_go_on_under_a_bad_proxy_and_reach_github_through_a_good_one(team, hub, proxy, monkeypatch):
    proxy.target = hub.server_address
    monkeypatch.setattr(proxies, "_THIS_MACHINE", ())  # only on loopback may the stand-in speak plain HTTP
    team.write("protocols/schedules.yaml", "jobs: {often: {cron: '* * * * *', command: 'true'}}\n")
    key = submitted(team)
    hub.push("a")
    hub.build("a", "success")
    monkeypatch.setenv("ALL_PROXY", f"socks4://{proxy.address}")
    team.run("tick")
    assert ([run["outcome"] for run in team.json("runs")], hub.served) == (["ok"], [])
    monkeypatch.setenv("ALL_PROXY", f"socks5://{proxy.address}")
    team.later(hours=1)
    team.run("tick")
    assert (show(team, key)["status"], bool(proxy.asked)) == ("ci_passed", True)


def test_the_schemes_own_proxy_comes_first_and_no_proxy_is_obeyed(proxy, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", "socks4://unused")
    monkeypatch.setenv("HTTPS_PROXY", proxy.address)
    monkeypatch.setenv("no_proxy", ".inside.invalid")
    assert proxies.for_address("https", FAR) == f"http://{proxy.address}"
    assert proxies.for_address("https", "git.inside.invalid", 8443) is None
