import pytest

from tests.tasks.hub import Hub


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
