"""The `command` runner, and through it what every runner shares."""

import json
import sys

import pytest

from orgos import app
from orgos.adapters.agents import context
from orgos.adapters.agents.feature import Agents
from orgos.core.feature import Feature
from tests.adapters.agents.contract import Contract

pytestmark = pytest.mark.slow  # each test starts an agent, which starts orgos many times


class TestCommand(Contract):
    kind = "command"


def reporting(office, report, then=""):
    office.agent(f"open(os.environ['ORGOS_USAGE'], 'w').write({report!r})\n{then}")


def usage(run):
    return run["tokens"], run["cost_usd"], run["context_fill"]


@pytest.mark.parametrize(
    ("report", "expected"),
    [
        ("{}", (None, None, None)),
        ('{"tokens": 0, "cost_usd": 0}', (0, 0, None)),
        ('\ufeff{"tokens": 1200, "cost_usd": 0.5, "context_fill": 0.7}\r\n', (1200, 0.5, 0.7)),
        ('{"model": "big", "tokens": 1000000}', (1_000_000, None, None)),
        ('{"model": "other", "input_tokens": 1000000}', (1_000_000, None, None)),
        ('{"model": "big", "input_tokens": 1000000, "cache_read_tokens": 1000000}', (2_000_000, 3.3, None)),
    ],
)
def test_usage_is_what_was_reported_or_priced_and_otherwise_null(office, report, expected):
    reporting(office, report)
    office.append("company/company.yaml", "prices:\n  big: {input: $3, output: 15, cache_read: 0.3}\n")
    assert usage(office.json("run", "cto")) == expected


@pytest.mark.parametrize(
    ("report", "told"),
    [
        ("oops", "is not a JSON object"),
        ("[1]", "is not a JSON object"),
        ('{"tokens": -1, "cost_usd": NaN}', "'cost_usd' must be a number"),
        ('{"context_fill": 85}', "0.85 for 85%"),
        ('{"cost": 1}', "Did you mean 'cost_usd'"),
    ],
)
def test_a_bad_report_is_in_the_brief_until_a_run_makes_a_good_one(office, report, told):
    reporting(office, report)
    assert usage(office.json("run", "cto")) == (None, None, None)
    assert told in office.run("brief").out
    reporting(office, "{}")
    office.run("run", "cto")
    assert "ORGOS_USAGE" not in office.run("brief").out


def test_a_reported_error_fails_a_run_that_exits_0(office):
    reporting(office, '{"error": "the model refused", "tokens": 9}')
    run = office.json("run", "cto", code=1)
    assert (run["outcome"], run["reason"], run["tokens"]) == ("failed", "the model refused", 9)


def test_talk_of_a_quota_in_a_good_run_is_no_quota_error(office):
    office.agent("print('We hit the usage limit.', file=sys.stderr)")
    office.run("run", "cto")
    assert "quota_until" not in office.events("run.ended")[-1]["data"]


@pytest.mark.parametrize(
    ("fill", "colour"),
    [(None, None), (0, "green"), (0.599, "green"), (0.6, "orange"), (0.8, "orange"), (0.801, "red")],
)
def test_colours(fill, colour):
    assert context.colour(fill) == colour


@pytest.fixture
def resuming(office):
    """Each turn prints the conversation that it was given, and whether it was asked to save notes."""
    office.write("roles/analyst2.md", "---\nresume: yes\nreports_to: cmo\n---\nYou count.\n")
    said = "print(os.environ.get('ORGOS_SESSION', 'fresh'), 'about to be reset' in boot)"
    reporting(office, json.dumps({"session": "s1", "context_fill": 0.7}), said)
    assert [office.json("run", "analyst2")["output"] for _ in "12"] == ["fresh False", "s1 False"]
    return office


def gauge(office):
    with office.company.read() as snap:
        found = context.gauges(snap)["analyst2"]
    return found.fill, found.colour


@pytest.mark.parametrize("whom", ["analyst2", "--all"])
def test_reset_ends_the_conversation_and_empties_the_gauge(resuming, whom):
    assert gauge(resuming) == (0.7, "orange")
    assert "analyst2" in resuming.act("founder", "reset", whom)["reset"]
    assert gauge(resuming) == (None, None)
    assert [resuming.json("run", "analyst2")["output"] for _ in "12"] == ["fresh False", "s1 False"]


def test_reset_can_save_notes_first_in_a_run_of_its_own(resuming):
    resuming.act("cmo", "reset", "analyst2", "--save-notes")
    last = resuming.events("run.ended")[-1]
    assert (last["why"], last["output"]) == ("reset", "s1 True")
    assert resuming.json("run", "analyst2")["output"] == "fresh False"


def test_a_run_and_its_notes_need_no_other_feature(resuming, monkeypatch):
    monkeypatch.setattr(app, "FEATURES", [Agents()])
    assert resuming.json("run", "analyst2")["output"] == "s1 False"
    resuming.act("founder", "reset", "analyst2", "--save-notes")
    assert resuming.events("run.ended")[-1]["output"] == "s1 True"


def test_notes_that_cannot_be_saved_stop_a_reset(resuming):
    resuming.agent("print(os.environ.get('ORGOS_SESSION')); sys.exit('about to be reset' in boot)")
    assert "was not reset" in resuming.refused("reset", "analyst2", "--save-notes", "--as", "founder")
    assert resuming.json("run", "analyst2")["output"] == "s1"


def test_a_reset_during_a_run_holds_after_it(resuming):
    reporting(resuming, '{"session": "s1"}', "orgos('reset', role); print(os.environ.get('ORGOS_SESSION'))")
    assert [resuming.json("run", "analyst2")["output"] for _ in "12"] == ["s1", "None"]


def test_only_the_founder_and_those_above_may_reset_a_role(resuming):
    assert "does not report to cto" in resuming.act("cto", "reset", "analyst2", code=1)["error"]["message"]
    assert "needs an actor" in resuming.refused("reset", "analyst2")
    assert gauge(resuming) == (0.7, "orange")


def test_a_cli_that_is_not_installed_is_named(office):
    office.append("company/company.yaml", "runners:\n  default: {kind: claude, command: ./no-such-claude}\n")
    run = office.json("run", "cto", code=1)
    assert "cannot start ./no-such-claude" in run["reason"]
    assert "gate did not load" not in office.run("brief").out


def test_a_cli_that_exits_0_without_a_result_has_failed(office):
    office.append(
        "company/company.yaml",
        f"runners:\n  default: {{kind: codex, command: [{sys.executable}, -c, pass]}}\n",
    )
    assert office.json("run", "cto", code=1)["reason"] == "Codex ended without a result"


def test_status_names_a_conversation_that_is_filling_up(resuming):
    with resuming.company.read() as snap:
        assert snap.features.gather(Feature, lambda feature: feature.status_lines(snap)) == [
            "Context: analyst2 70% (orange). See: orgos context"
        ]


def test_a_conversation_is_reset_at_red_even_if_its_notes_fail_and_the_founder_is_told(resuming):
    said = "print(os.environ.get('ORGOS_SESSION')); sys.exit('about to be reset' in boot)"
    reporting(resuming, '{"session": "s1", "context_fill": 0.9}', said)
    assert [resuming.json("run", "analyst2")["output"] for _ in "12"] == ["s1", "None"]
    assert "without saving its notes" in resuming.run("brief").out


def test_context_lists_every_role_with_its_colour(resuming):
    rows = {row["role"]: (row["fill"], row["colour"]) for row in resuming.json("context")}
    assert (rows["analyst2"], rows["cto"]) == ((0.7, "orange"), (None, None))


def test_a_long_result_is_handed_back_whole(office):
    office.agent("print('first', 'x' * 5000)")
    assert office.json("run", "cto")["output"] == "first " + "x" * 5000


@pytest.mark.parametrize("stream", ["stdout", "stderr"])
@pytest.mark.parametrize(
    ("line", "paused"),
    [
        ("FAILED tests/test_api.py::test_rate_limit - expected 429 Too Many Requests", False),
        ("curl: (22) The requested URL returned error: 429", False),
        ("I could not finish the quota page.", False),
        ("You've hit your usage limit. Try again in 2 hours.", True),
        ("5-hour limit reached ∙ resets 9pm", True),
        ("Context limit reached", False),
        ("openai.RateLimitError: Error code: 429", True),
    ],
)
def test_only_a_providers_refusal_pauses_the_runner(office, stream, line, paused):
    office.agent(f"print({line!r}, file=sys.{stream}); sys.exit(1)")
    office.run("run", "cto", code=1)
    assert bool(office.json("status")["brakes"]) == paused


def test_a_run_over_its_cap_says_so(office):
    reporting(office, '{"cost_usd": 400}')
    assert office.json("run", "cto")["reason"] == "it cost $400.00, over its cap of $10.00"
