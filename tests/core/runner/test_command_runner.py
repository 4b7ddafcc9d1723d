"""The core's own runner, in a company with no features."""

import pytest

from orgos import app


@pytest.fixture(autouse=True)
def no_features(monkeypatch):
    monkeypatch.setattr(app, "FEATURES", [])


def report(office, written):
    office.agent(f"open(os.environ['ORGOS_USAGE'], 'w').write({written!r})")


def test_a_program_gets_the_boot_and_its_own_variables(office, monkeypatch):
    monkeypatch.setenv("ORGOS_MODEL", "that-of-an-outer-run")
    office.write("roles/cpo.md", "---\nmodel: small\n---\nYou decide.")
    office.agent("print('You build it' in boot, os.environ.get('ORGOS_MODEL'))")
    assert office.json("run", "cto")["output"] == "True None"
    assert office.json("run", "cpo")["output"] == "False small"


@pytest.mark.parametrize(
    ("written", "usage"),
    [
        ('{"tokens": 1200, "cost_usd": 0.02, "context_fill": 0.35}', (1200, 0.02, 0.35)),
        ('{"input_tokens": 100, "output_tokens": 20, "tokens": 7}', (120, None, None)),
        ("{}", (None, None, None)),
    ],
)
def test_its_report_becomes_the_usage_of_the_run(office, written, usage):
    report(office, written)
    run = office.json("run", "cto")
    assert (run["tokens"], run["cost_usd"], run["context_fill"]) == usage


def test_a_mistake_in_its_report_is_shown_and_the_rest_is_kept(office):
    report(office, '{"tokens": "many", "cost_usd": 0.5}')
    run = office.json("runs", "show", office.json("run", "cto")["id"])
    assert (run["outcome"], run["tokens"], run["cost_usd"]) == ("ok", None, 0.5)
    assert run["data"]["warnings"] == ["ORGOS_USAGE: 'tokens' must be a number, 0 or more."]


def test_a_reported_error_fails_the_run(office):
    report(office, '{"error": "no network"}')
    run = office.json("run", "cto", code=1)
    assert (run["outcome"], run["reason"]) == ("failed", "no network")


@pytest.mark.parametrize(("script", "outcome"), [("open('out.md', 'w')", "ok"), ("", "failed")])
def test_its_job_fails_without_what_it_expects(office, script, outcome):
    office.agent(script)
    office.write(
        "protocols/schedules.yaml", "jobs:\n  j: {cron: 0 9 * * *, role: cto, prompt: Go., expects: out.md}\n"
    )
    assert [run["outcome"] for run in office.json("tick")["runs"]] == [outcome]


def test_nobody_is_promised_a_wake_that_no_feature_makes(office):
    office.agent("")
    sent = office.run("signal", "send", "--to", "cto", "--title", "Now", "--priority", "critical", "--wake")
    assert "cto will never run by itself" in sent.out + sent.err
