"""Who is let in, and what the process gives away."""

import hashlib
import hmac
import os
import socket
import subprocess
import sys
import threading

import httpx
import pytest

from orgos.web import server, site
from tests.web.served import client_of, served, until

SIGNAL = {"to": "cto", "title": "Hello"}


def test_nothing_is_served_without_the_token(office, web):
    web.cookies.clear()
    for path in (*site.PAGES, "/static/live.js", "/nowhere", "/?token=", "/?token=wr%C3%B6ng"):
        answer = web.get(path)
        assert (answer.status_code, "Acme" in answer.text, "set-cookie" in answer.headers) == (
            401,
            False,
            False,
        )
    web.do("send", status=401, **SIGNAL)
    assert not office.signals()


def test_the_token_is_no_use_from_another_origin_or_under_another_name(office, web):
    for headers in (
        {"Origin": "https://example.com"},
        {"Origin": "http://127.0.0.1:3000"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
        {"Host": "example.com"},
        {"Host": "localhost.example.com"},
    ):
        assert web.get(web.link, headers=headers).status_code == 403
        assert web.post("/do/send", data=SIGNAL, headers=headers).status_code == 403
    assert not office.signals()


def test_a_tunnel_may_have_a_port_of_its_own_and_the_link_may_be_followed_from_anywhere(web):
    tunnel = {"Host": "localhost:9000", "Origin": "http://localhost:9000"}
    assert web.post("/do/send", data=SIGNAL, headers=tunnel).status_code == 200
    answer = web.get(web.link, headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"})
    assert "HttpOnly" in answer.headers["set-cookie"]
    assert "default-src 'none'" in answer.headers["content-security-policy"]
    assert web.link.partition("=")[2] not in answer.text


@pytest.mark.parametrize("command", [("dashboard",), ("serve", "--dashboard")])
def test_no_agent_or_file_gets_the_token_or_the_webhooks_secret(office, command):
    env = {
        "PATH": os.defpath,
        "ORGOS_NOW": office.now.isoformat(),
        "GITHUB_WEBHOOK_SECRET": "a secret to everybody",
    }
    office.agent("open('seen.json', 'w').write(json.dumps([dict(os.environ), boot]))")
    with office.spawn(*command, "--port", "0", env=env) as process:
        try:
            link = process.stdout.readline().split()[-1]
            with client_of(link) as web:
                web.do("run", role="cto")
                until(lambda: [run for run in office.json("runs") if run["outcome"] == "ok"])
        finally:
            process.terminate()
        assert process.wait() == 0
    assert "ORGOS_ROLE" in office.read("seen.json")
    written = b"".join(file.read_bytes() for file in office.root.rglob("*") if file.is_file())
    assert link.partition("=")[2].encode() not in written
    assert b"a secret to everybody" not in written


@pytest.mark.parametrize("command", [("dashboard",), ("serve", "--dashboard")])
def test_no_watcher_is_left_to_abort_python_as_it_exits(office, command):
    program = """
import atexit, runpy, sys, traceback
stacks = lambda: [traceback.extract_stack(frame) for frame in sys._current_frames().values()]
atexit.register(lambda: print(sum(any("watchfiles" in at.filename for at in it) for it in stacks())))
runpy.run_module("orgos", run_name="__main__")
"""
    argv = [sys.executable, "-c", program, *command, "--port", "0"]
    with subprocess.Popen(argv, cwd=office.root, stdout=subprocess.PIPE, text=True) as process:
        try:
            with client_of(process.stdout.readline().split()[-1]) as web:
                assert web.get("/").status_code == 200
        finally:
            process.terminate()
        assert (process.stdout.read(), process.wait()) == ("0\n", 0)


def test_it_says_why_it_does_not_start(office, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "Choose another with --port" in office.refused("dashboard", "--port", taken.getsockname()[1])
    monkeypatch.delenv("GITHUB_WEBHOOK_SECRET", raising=False)
    assert "Set GITHUB_WEBHOOK_SECRET" in office.refused("dashboard", "--port", 0, "--webhook-port", 0)
    assert "the founder's" in office.refused("dashboard", "--as", "cto")
    monkeypatch.setattr("orgos.cli.extras.installed", lambda extra: False)
    assert "[web]" in office.refused("dashboard")
    monkeypatch.setenv("ORGOS_ROLE", "cto")
    assert "inside an agent's run" in office.refused("dashboard")


def test_only_a_signed_delivery_polls_and_its_port_serves_nothing_else(office, monkeypatch):
    polled = threading.Event()
    body = b'{"action": "completed"}'
    monkeypatch.setenv("GITHUB_WEBHOOK_SECRET", "shared")
    monkeypatch.setattr(server.poll, "now", lambda company: polled.set())

    def signed(secret):
        return {"X-Hub-Signature-256": f"sha256={hmac.new(secret, body, hashlib.sha256).hexdigest()}"}

    with served(office, webhook_port=0) as web, httpx.Client(trust_env=False, timeout=120) as github:
        for content, headers in ((body, {}), (body, signed(b"other")), (body + b" ", signed(b"shared"))):
            assert github.post(web.webhook, content=content, headers=headers).status_code == 401
        assert github.get(web.webhook.replace("github", "?" + web.link.partition("?")[2])).status_code == 404
        assert not polled.is_set()
        assert github.post(web.webhook, content=body, headers=signed(b"shared")).status_code == 202
        assert polled.wait(timeout=120)
