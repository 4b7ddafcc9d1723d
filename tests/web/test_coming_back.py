"""Getting in again, with a dashboard that is running and a link that is lost."""

import os
import subprocess
import sys

import pytest


def test_a_bookmark_without_the_token_says_how_to_get_in(web):
    web.cookies.clear()
    answer = web.get("/signals", headers={"Accept": "text/html"})
    assert (answer.status_code, "Acme" in answer.text) == (401, False)
    assert ">orgos dashboard</pre>" in answer.text


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the running one prints its link again")
def test_the_command_gives_the_running_link_but_never_inside_a_run(office):
    env = {"PATH": os.defpath, "ORGOS_NOW": office.now.isoformat()}
    asking = "import pathlib; from orgos.web import way_in; print(way_in.find(pathlib.Path('.orgos')))"
    with office.spawn("dashboard", "--port", "0", env=env) as running:
        try:
            first = running.stdout.readline()
            with office.spawn("dashboard", env=env) as second:
                assert (second.stdout.read(), second.wait()) == (first, 0)
            inside = subprocess.check_output(
                [sys.executable, "-c", asking], cwd=office.root, env={**env, "ORGOS_ROLE": "cto"}, text=True
            )
            assert "token=''" in inside
        finally:
            running.terminate()
    assert subprocess.check_output([sys.executable, "-c", asking], cwd=office.root, text=True) == "None\n"


@pytest.mark.slow
def test_the_link_is_printed_once_the_notes_are_indexed_and_nothing_has_changed(office):
    office.write("signals/unmet.md", "To: cto\n\nHello")
    office.write("protocols/workflow.yaml", "states: [")
    office.write("company/tasks/feed.md", "---\ntitle: Feed\n---\n")
    before = office.tree()
    with office.spawn("dashboard", "--port", "0") as dashboard:
        try:
            assert "token=" in dashboard.stdout.readline()
            assert (office.root / ".orgos/search.db").exists()
        finally:
            dashboard.terminate()
    assert office.tree() == before
