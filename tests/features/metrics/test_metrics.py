"""`orgos metrics`, on a day whose figures are known."""

from tests.features.tasks.steps import add, do, refused, told


def test_the_figures_as_json_a_table_and_prometheus_text(team):
    team.write("protocols/workflow.yaml", "attempts: 2\nstates: {new: {to: done, ready: yes}, done: {}}\n")
    assert team.json("metrics")["sla_met"] is None
    sent = [team.send("cto", f"S{n}", "--sla", "90m") for n in range(4)]
    key = add(team)
    do(team, "cto", "claim", key)
    refused(team, "cmo", "claim", key)
    for signal in sent[:3]:
        team.later(hours=1)
        team.run("signal", "done", signal, "--as", "cto")
    do(team, "cmo", "claim", key)
    do(team, "cmo", "release", key, "--failed")
    before = team.tree()
    expected = {"signals_consumed": 3, "time_to_consume": 7200, "time_to_consume_p95": 10800, "sla_met": 0.25}
    expected |= {"retries": 1, "lock_conflicts": 1, "stale_recoveries": 1, "dead_letters": 1}
    assert team.json("metrics").items() >= expected.items()
    assert team.json("metrics", "--since", "30m")["signals_consumed"] == 1
    assert "25%" in team.run("metrics").out
    text = team.run("metrics", "--prometheus").out
    assert "# TYPE orgos_sla_met_ratio gauge\norgos_sla_met_ratio 0.25\n" in text
    assert team.tree() == before


def test_a_crossed_threshold_is_told_once_and_again_only_after_a_recovery(team):
    team.append("company/company.yaml", "metrics: {window: 10m, lock_conflicts: 1, sla_met: 90%}\n")
    key = add(team)
    do(team, "cto", "claim", key)
    counts = []
    for conflicts, minutes in ((1, 1), (1, 1), (3, 1), (0, 15), (2, 1)):
        for _ in range(conflicts):
            refused(team, "cmo", "claim", key)
        team.later(minutes=minutes)
        team.run("tick")
        counts.append(told(team).count(("metric-anomaly", "founder")))
    assert counts == [0, 1, 1, 1, 2]
    assert team.json("metrics")["crossed"] == ["lock_conflicts"]
