import json
import threading

import pytest

from orgos.adapters.chat import ticks
from tests.adapters.chat.service import FOUNDER_ID, TOKEN, Service


class Chat:
    def __init__(self, office, monkeypatch):
        self.office = office
        self._monkeypatch = monkeypatch
        self.services = []
        office.write("protocols/schedules.yaml", "jobs: {}\n")
        office.append("company/company.yaml", "triage: cpo\nchannels:\n")

    def add(self, kind, name="founder", service=None, **keys):
        """A channel on a loopback service. A bot listens to the founder."""
        self.services.append(service := service or Service(kind))
        variable = f"SECRET_OF_{name.upper().replace('-', '_')}"
        bot = kind in ("telegram", "discord")
        self._monkeypatch.setenv(variable, TOKEN if bot else f"{service.url}/hooks/{TOKEN}")
        own = {"base_url": service.url, "chat": FOUNDER_ID, "founder_id": FOUNDER_ID} if bot else {}
        line = f"channels:\n  {name}: {json.dumps({'kind': kind, 'token_env': variable} | own | keys)}\n"
        self.office.write(
            "company/company.yaml", self.office.read("company/company.yaml").replace("channels:\n", line)
        )
        self.tick()
        return service

    def tick(self):
        """As a process would, it ends with its last thread."""
        result = self.office.run("tick")
        for thread in threading.enumerate():
            if thread.name.startswith("chat "):
                thread.join()
        return result

    def critical(self, title="The site is down", *options):
        return self.office.send("founder", title, "--priority", "critical", *options)

    def decision(self, title="Raise prices"):
        self.office.act("cmo", "decision", "ask", title, "--door", "one-way", "--why", "Costs rose")
        return next(item["n"] for item in self.office.json("review") if item["title"] == title)

    def warnings(self):
        return [warning["message"] for warning in self.office.json("brief")["warnings"]]


@pytest.fixture
def chat(office, monkeypatch):
    monkeypatch.setattr(ticks, "PATIENCE", 120)  # a loaded machine must not make a post late
    yield (chat := Chat(office, monkeypatch))
    for service in set(chat.services):
        service.open.set()
        service.shutdown()
        service.server_close()
