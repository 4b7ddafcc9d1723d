"""Fixtures for a company that works on tasks."""

import pytest

from orgos.adapters.chat import ticks
from tests.adapters.chat.service import TOKEN, Service
from tests.adapters.github.hub import Hub


@pytest.fixture
def team(office):
    """The small company with a QA role, all booted."""
    office.write("roles/qa.md", "You try it first.\n")
    for role in ("cpo", "cto", "cmo", "qa"):
        office.run("boot", role)
    return office


@pytest.fixture
def hub(team, monkeypatch):
    """A stand-in for GitHub on loopback, which the company polls."""
    for name in ("http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("GITHUB_TOKEN", Hub.TOKEN)
    with Hub() as server:
        team.append("company/company.yaml", f"github: {{repo: acme/calendar, api: '{server.url}'}}\n")
        yield server


@pytest.fixture
def channel(team, monkeypatch):
    """A chat webhook on loopback, which is the channel of cto and of qa."""
    monkeypatch.setattr(ticks, "PATIENCE", value=120)  # a loaded machine must not make a post late
    with Service("webhook") as service:
        monkeypatch.setenv("TEAM_HOOK", f"{service.url}/hooks/{TOKEN}")
        line = "{kind: webhook, token_env: TEAM_HOOK}"
        team.append("company/company.yaml", f"channels: {{cto: {line}, qa: {line}}}\n")
        yield service
        service.shutdown()
