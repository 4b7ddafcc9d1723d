"""The dashboard beside a running `orgos serve`, and on a synced clone that is not the primary."""

import signal

import pytest

from tests.fleet import Fleet
from tests.web.served import ASK, form_fields, served, until

pytestmark = pytest.mark.slow


@pytest.fixture
def fleet(tmp_path, monkeypatch):
    fleet = Fleet(tmp_path, monkeypatch)
    fleet.a.agent("print('Hello')")
    fleet.a.append("company/company.yaml", "sync_paths: [agent.py]\n")
    fleet.a.write("roles/cmo.md", "---\nmachine: a\n---\nYou announce it.\n")
    fleet.a.write("protocols/schedules.yaml", "jobs:\n  board: {cron: '0 * * * *', do: state}\n")
    fleet.start("b")
    return fleet


def test_a_laptop_says_that_an_answer_waits_for_a_sync_and_syncs_it(fleet):
    server, laptop = fleet.clones
    server.act("cpo", *ASK)
    server.sync()
    laptop.enter()
    with served(laptop) as web:
        page = web.page("/board")
        assert "b last synced 09:00" in page and "No scheduler is running" not in page
        assert "pulled" in web.do("sync", **form_fields(page, "sync"))
        web.do("answer", verb="yes", **form_fields(web.page("/"), "answer-1"))
        assert "pushed" in web.do("sync", machine="b")
        laptop.connect(online=False)
        web.do("sync", status=400, machine="b")
        assert "The last one failed" in web.page("/team")
    server.sync()
    assert [found["type"] for found in server.signals("--for", "cpo").values()] == ["verdict"]


def test_a_laptop_offers_nothing_that_only_the_server_can_do(fleet):
    server, laptop = fleet.clones
    server.run("tick")
    meeting = server.act("founder", "meeting", "start", "Charge?", "--with", "cto,cpo")["id"]
    fleet.converge()
    fleet.later(hours=2)
    laptop.enter()
    with served(laptop) as web:
        today = web.page("/")
        assert "No news of the scheduler on a" in today and "Run what is due" not in today
        assert "Hold it now" not in web.page("/talk", meeting=meeting)
        assert "Wakes cmo on a" in web.page("/talk", role="cmo")
    server.enter()
    with served(server) as web:
        assert all(words in web.page("/") for words in ("No scheduler is running", "Run what is due"))
        assert "Hold it now" in web.page("/talk", meeting=meeting)
        assert "Runs cmo now" in web.page("/talk", role="cmo")


def test_beside_serve_its_runs_are_followed_and_stopped_and_it_holds_the_meetings(office):
    office.at(None)
    office.agent("""
        if "Hold on" in boot:
            print("holding", flush=True)
            time.sleep(600)
        print("We charge.")
    """)
    with office.spawn("serve") as serve, served(office) as web:
        try:
            until(lambda: "No scheduler is running" not in web.page("/"))
            web.do("start-meeting", topic="Charge?", rounds=1, **{"with": ["cpo", "cmo"]})
            (meeting,) = office.json("meeting", "list")
            until(lambda: "cpo concludes</b>" in web.page("/talk", meeting=meeting["id"]))
            assert "woken" in web.do("send", to="cto", title="Hold on", wake="on")
            (run,) = until(lambda: [run["id"] for run in office.json("runs") if run["role"] == "cto"])
            until(lambda: "holding" in web.page("/runs", run=run))
            assert "running" in web.do("run", status=400, role="cto")
            web.do("pause", role="cto")
            assert web.do("stop", run=run).startswith(f"Stopped {run}")
        finally:
            serve.send_signal(signal.SIGTERM)
            _, log = serve.communicate()
        assert "Traceback" not in log
        assert "No scheduler is running" in web.page("/")
    assert sorted(run["role"] for run in office.json("runs")) == ["cmo", "cpo", "cpo", "cto"]
