"""The real dashboard on a free port of loopback, with a client that has followed its link."""

import html
import re
import time
from contextlib import contextmanager

import httpx

from orgos.web import server

ASK = ("decision", "ask", "Drop the free plan?", "--door", "one-way", "--why", "It costs too much.")


class Client(httpx.Client):
    def page(self, path, /, **query):
        answer = self.get(path, params=query or None)
        assert answer.status_code == 200, answer.text
        return answer.text

    def do(self, action, status=200, **form):
        answer = self.post(f"/do/{action}", data=form)
        assert answer.status_code == status, answer.text
        return answer.text


@contextmanager
def client_of(link):
    with Client(base_url=link.partition("/?")[0], trust_env=False, timeout=120) as client:
        client.link = link
        assert client.get(link).status_code == 200
        yield client


@contextmanager
def served(office, webhook_port=None):
    with server.listen(office.company, 0, webhook_port) as listening, client_of(listening.url) as client:
        client.webhook = listening.webhook
        yield client


def until(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def form_fields(page, form_id):
    """The hidden fields of a form, as a browser would post them."""
    form = re.search(rf'(?s)<form [^>]*id="{re.escape(form_id)}".*?</form>', page)[0]
    hidden = re.findall(r'type="hidden" name="(.*?)" value="(.*?)"', form)
    return {name: html.unescape(value) for name, value in hidden}
