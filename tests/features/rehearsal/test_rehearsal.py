import pytest

from orgos.core.schedule.dispatch import Result

WEEKDAYS = "work: {cron: '0 10 * * 1-5', role: cto}"


def kinds(plant, days=7):
    return [finding["kind"] for finding in plant.json("rehearse", "--days", days)["findings"]]


@pytest.mark.parametrize("start", ["2026-04-06T09:00", "2026-03-27T17:30", "2026-10-23T23:00"])
def test_the_example_company_has_no_findings(example, start):
    example.write(
        "company/company.yaml", example.read("company/company.yaml").replace("UTC", "Europe/Berlin")
    )
    example.at(start)
    assert kinds(example) == []


def test_the_small_company_has_no_findings(office, tmp_path):
    office.run("init", tmp_path / "small")
    assert office.json("rehearse", "--root", tmp_path / "small")["findings"] == []


def test_it_changes_nothing_launches_nobody_and_foretells_the_real_runs(plant):
    plant.write(
        "protocols/signals.yaml", "types: {done: {to: cmo, then: review}, review: {to: cpo, wake: yes}}"
    )
    plant.jobs(
        "release: {cron: '0 12 * * *', role: cto, prompt: Go, emits: done}",
        "marketing: {cron: '0 9,21 * * *', role: cmo}",
        "backup: {cron: '0 3 * * *', command: [touch, backed-up]}",
    )
    plant.send("cmo")
    before = plant.tree()
    foretold = plant.json("rehearse", "--days", "2")["runs"]
    assert (plant.tree(), plant.launched) == (before, [])
    plant.ticks(count=16, hours=3)
    assert foretold == [{key: run[key] for key in foretold[0]} for run in plant.json("runs")]
    assert {run["why"] for run in foretold} == {"schedule", "wake"}


@pytest.mark.parametrize(
    ("rules", "found"),
    [
        ("sla: 24h", ["sla"]),
        ("sla: 72h", []),
        ("sla: {high: 24h, normal: 72h}", ["sla"]),
        ("sla: 1h, priority: critical", []),
        ("sla: 1h, wake: yes", []),
    ],
)
def test_an_sla_that_the_weekend_breaks(plant, rules, found):
    plant.jobs(WEEKDAYS)
    plant.write("protocols/signals.yaml", f"types: {{bug: {{to: cto, {rules}}}}}")
    assert kinds(plant, 1) == found


@pytest.mark.parametrize(("hour", "found"), [(9, []), (11, ["sla"])])
def test_a_jobs_own_signal_is_judged_by_when_it_comes(plant, hour, found):
    plant.jobs(WEEKDAYS, f"scan: {{cron: '0 {hour} * * 1-5', command: 'true', emits: bug}}")
    plant.write("protocols/signals.yaml", "types: {bug: {to: cto, sla: 2h}}")
    assert kinds(plant) == found


def test_an_open_signal_that_will_be_late(plant):
    plant.jobs(WEEKDAYS)
    plant.send("cto", "Soon", "--sla", "30m")
    assert kinds(plant) == ["sla"]


def test_a_role_that_gets_signals_and_never_runs(plant):
    plant.write("protocols/signals.yaml", "types: {bug: {to: cto}, fire: {to: cpo, priority: critical}}")
    plant.send("growth")
    found = plant.json("rehearse")["findings"]
    assert [(f["kind"], f["message"].split()[0]) for f in found] == [
        ("never-runs", "cto"),
        ("never-runs", "growth"),
    ]


def test_a_routing_loop(plant):
    plant.write(
        "protocols/signals.yaml",
        "types: {a: {to: cto, then: b, wake: yes}, b: {to: cpo, then: a, wake: yes}}",
    )
    plant.send("cto", "Go", "--type", "a")
    (finding,) = plant.json("rehearse")["findings"]
    assert finding["kind"] == "loop"
    assert "a -> b -> a" in finding["message"]


def test_a_budget_that_runs_out_at_the_roles_own_prices(plant):
    plant.header("cto", "budget: {month: {usd: 10}}")
    plant.work = lambda run: Result("ok", cost_usd=2)
    plant.run("run", "cto")
    plant.jobs("daily: {cron: '0 10 * * *', role: cto, prompt: Go}")
    assert kinds(plant, days=4) == []
    found = plant.json("rehearse")
    assert [finding["kind"] for finding in found["findings"]] == ["budget"]
    assert [run["outcome"] for run in found["runs"]] == ["ok"] * 4 + ["blocked"] * 3
    (cto,) = (row for row in found["roles"] if row["role"] == "cto")
    assert (cto["runs"], cto["cost_usd"], cto["worst_case"]["usd"]) == (4, 8, 10)


def test_unreadable_files_are_named(plant):
    plant.jobs(WEEKDAYS, "bad: {cron: soon, role: cto}")
    assert kinds(plant) == ["file"]
    plant.write("protocols/schedules.yaml", "jobs: [")
    assert "protocols/schedules.yaml" in plant.refused("rehearse")
