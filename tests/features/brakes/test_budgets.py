import math

import pytest

from orgos.core.schedule.dispatch import Result
from orgos.features.brakes import limits

HOURLY = "hourly: {cron: '0 * * * *', role: cto, prompt: Go}"


@pytest.mark.parametrize("limit", ["runs: 2", "minutes: 20", "tokens: 2k", "usd: 0.80"])
def test_each_measure_stops_a_role_tells_once_and_returns_the_next_day(plant, limit):
    plant.header("cto", f"budget: {{day: {{{limit}}}}}")
    plant.jobs(HOURLY)
    plant.work = lambda run: plant.later(minutes=10) or Result("ok", tokens=1000, cost_usd=0.4)
    for hour in range(20, 24):
        plant.at(f"2026-04-06T{hour}:00")
        plant.run("tick")
    assert plant.outcomes() == ["ok", "ok", "blocked", "blocked"]
    assert (plant.brakes(), len(plant.told())) == (["budget:role:cto"], 1)
    assert plant.json("run", "cto", code=1)["outcome"] == "blocked"
    plant.at("2026-04-07T00:00")
    plant.run("tick")
    assert (plant.outcomes()[-1], plant.brakes(), plant.signals()) == ("ok", [], {})


def test_a_day_and_a_month_are_the_companys_own(plant):
    plant.write("company/company.yaml", plant.read("company/company.yaml").replace("UTC", "Asia/Shanghai"))
    plant.append("company/company.yaml", "budgets: {company: {month: {runs: 1}}}\n")
    plant.run("run", "cto")
    plant.at("2026-04-30T23:59+08:00")
    plant.run("run", "cpo", code=1)
    assert plant.json("status")["brakes"][0]["until"] == "2026-05-01T00:00:00+08:00"
    plant.later(minutes=1)
    plant.run("run", "cpo")


def test_runs_at_once_cannot_spend_the_same_dollar(plant):
    plant.append("company/company.yaml", "budgets: {company: {day: {usd: 0.50}}}\n")
    plant.work = lambda run: Result("ok", cost_usd=run.data["max_usd"])
    plant.urgent("all")
    plant.run("tick")
    assert [run.data["max_usd"] for run in plant.launched] == [0.5]
    assert (plant.brakes(), len(plant.told())) == (["budget:all"], 1)


def test_a_run_is_capped_to_what_is_left(plant):
    plant.header("cto", "budget: {day: {usd: 3, minutes: 10}, run: {usd: 2}}")
    plant.work = lambda run: Result("ok", cost_usd=1.5)
    plant.run("run", "cto")
    plant.run("run", "cto")
    assert [(r.data["max_usd"], r.data["max_seconds"]) for r in plant.launched] == [(2, 600), (1.5, 600)]


def test_a_real_process_is_stopped_when_its_minutes_run_out(office):
    office.agent("time.sleep(600)")
    office.write("roles/cto.md", "---\nbudget: {day: {minutes: 1s}}\n---\nYou work.\n")
    assert office.json("run", "cto", code=1)["outcome"] == "timeout"


def test_a_run_of_unknown_cost_is_not_free(plant):
    plant.header("cto", "budget: {day: {usd: 2}}")
    plant.work = lambda run: Result("ok", cost_usd=1 if len(plant.launched) == 1 else None)
    assert [plant.json("run", "cto", code=None)["outcome"] for _ in range(3)] == ["ok", "ok", "blocked"]
    row = {"day": "2026-04-06", "role": "cto", "runs": 2, "minutes": 0, "tokens": None}
    assert plant.json("costs") == [row | {"cost_usd": 1, "unpriced_runs": 1}]
    assert "1 run of unknown cost" in plant.run("costs").out


@pytest.mark.slow
def test_the_defaults_stop_a_runner_that_reports_no_cost(plant):
    plant.jobs(*(f"job{n}: {{cron: '0 9 * * *', role: cto, prompt: Go}}" for n in range(51)))
    plant.run("tick")
    assert (len(plant.launched), plant.brakes()) == (50, ["budget:role:cto"])


def test_raising_a_budget_lifts_its_brake_and_resume_does_not(plant):
    plant.header("cto", "budget: {day: {runs: 0}}")
    plant.urgent("cto")
    plant.run("tick")
    assert "raise 'budgets'" in plant.refused("resume", "cto", "--as", "founder")
    plant.header("cto", "budget: {day: {runs: 5}}")
    plant.run("tick")
    assert (plant.woken, plant.brakes(), plant.signals()) == (["cto"], [], {})


def test_costs_are_by_role_and_day(plant):
    plant.work = lambda run: Result("ok", tokens=100, cost_usd=0.25)
    for role in ("cto", "cto", "cpo"):
        plant.run("run", role)
    plant.later(days=1)
    plant.run("run", "cto")
    rows = [(r["day"][-2:], r["role"], r["tokens"], r["cost_usd"]) for r in plant.json("costs")]
    assert rows == [("06", "cpo", 100, 0.25), ("06", "cto", 200, 0.5), ("07", "cto", 100, 0.25)]
    assert len(plant.json("costs", "--days", "1")) == len(plant.json("costs", "--role", "cpo")) == 1
    assert "$1.00" in plant.run("costs").out


@pytest.mark.parametrize(
    ("written", "key", "amount"),
    [
        ("{day: {usd: $2.50}}", ("day", "usd"), 2.5),
        ("{Daily: {Dollars: 3}}", ("day", "usd"), 3),
        ("{usd_per_month: 1k}", ("month", "usd"), 1000),
        ("{maxRunsPerDay: 4}", ("day", "runs"), 4),
        ("{tokens: {day: 1.5M}}", ("day", "tokens"), 1.5e6),
        ("\n  day:\n    tokens: 1,000,000", ("day", "tokens"), 1e6),
        ("{day: {minutes: 2h}}", ("day", "minutes"), 120),
        ("{day: {minutes: 90m}}", ("day", "minutes"), 90),
        ("{day: {runs: Unlimited}}", ("day", "runs"), math.inf),
    ],
)
def test_budgets_as_people_write_them(plant, written, key, amount):
    plant.header("cto", f"budget: {written}")
    with plant.company.read() as snap:
        assert limits.by_role(snap)["cto"] == limits.DEFAULTS | {("role", *key): amount}


@pytest.mark.parametrize(
    "written",
    [
        "5",
        "{runs: 5}",
        "{week: {runs: 5}}",
        "{day: {usd: -1}}",
        "{day: {tokens: 50,000}}",
        "{day: {usd: 2,5}}",
        "[1]",
    ],
)
def test_an_unclear_budget_suspends_its_role_alone(plant, written):
    plant.header("cto", f"budget: {written}")
    assert "roles/cto.md:2: " in plant.run("check", code=1).out
    plant.urgent("cto, cpo")
    plant.run("tick")
    assert (plant.woken, plant.brakes()) == (["cpo"], ["file:file:roles/cto.md"])


def test_an_unreadable_company_budget_holds_slots_until_it_is_mended(plant):
    good = plant.read("company/company.yaml")
    plant.append("company/company.yaml", "budgets: {role: {day: {usd: lots}}}\n")
    plant.jobs(HOURLY)
    plant.run("tick")
    assert (plant.woken, len(plant.told())) == ([], 1)
    plant.write("company/company.yaml", good)
    plant.run("tick")
    assert (plant.outcomes(), plant.brakes()) == (["ok"], [])


def test_init_writes_the_defaults_where_they_can_be_seen(example):
    with example.company.read() as snap:
        assert snap.config(limits.CompanyKeys).record.budgets == limits.DEFAULTS


@pytest.mark.parametrize(("cost", "brakes"), [(400, ["budget:role:cto"]), (11, [])])
def test_an_overshoot_shows_as_soon_as_the_run_ends(plant, cost, brakes):
    plant.work = lambda run: Result("ok", cost_usd=cost)
    plant.run("run", "cto")
    assert plant.brakes() == brakes
    for page in ("brief", "status"):
        assert f"{cost}.00, and one run may use" in plant.run(page).out
