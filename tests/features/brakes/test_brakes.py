import re

from orgos.core.schedule import dispatch
from orgos.core.schedule.dispatch import Result
from orgos.core.schedule.requests import Request

HOURLY = "hourly: {cron: '0 * * * *', role: cto, prompt: Go}"
BRIEF = "brief: {cron: '0 * * * *', do: brief}"


def test_a_job_that_fails_three_times_is_tried_once_a_day_until_it_works(plant):
    plant.jobs("often: {cron: '0 3,9,15,21 * * *', role: cto, prompt: Go}")
    plant.work = lambda run: Result("failed", "no network")
    plant.ticks(count=10, hours=6)
    assert plant.outcomes() == ["failed"] * 3 + ["blocked"] * 3 + ["failed"] + ["blocked"] * 3
    assert (plant.brakes(), len(plant.told())) == (["failing:job:often"], 1)
    assert plant.json("schedule")[0]["state"] == "failing"
    plant.work = plant.consume
    plant.ticks(count=2, hours=6)
    assert (plant.outcomes()[-2:], plant.brakes(), plant.signals()) == (["ok", "ok"], [], {})


def test_a_good_run_starts_the_count_again(plant):
    plant.jobs(HOURLY)
    plant.work = lambda run: Result("failed" if len(plant.launched) % 3 else "ok")
    plant.ticks(count=6, hours=1)
    assert (len(plant.launched), plant.told()) == (6, [])


def test_a_slot_counts_once_however_many_of_its_roles_fail(plant):
    plant.jobs("team: {cron: '0 * * * *', role: [cpo, cto], prompt: Go}")
    plant.work = lambda run: Result("failed")
    plant.ticks(count=4, hours=1)
    assert plant.outcomes() == ["failed"] * 6 + ["blocked"] * 2


def test_the_founder_lifts_a_brake_from_the_queue(plant):
    plant.jobs("backup: {cron: '0 * * * *', command: 'false'}")
    plant.ticks(count=3, hours=1)
    (item,) = plant.json("brief")["queue"]
    plant.run("answer", item["n"], "no", "--as", "founder", code=1)
    plant.act("founder", "answer", item["n"], "yes")
    plant.run("tick")
    assert (plant.outcomes(), plant.brakes()) == (["failed"] * 4, [])


def test_a_quota_error_pauses_its_runner_until_the_reset_and_keeps_the_signals(plant):
    runners = "{default: {kind: scripted}, other: {kind: scripted}}"
    plant.write("company/company.yaml", f"timezone: UTC\nrunners: {runners}\n")
    plant.header("cmo", "runner: other")
    plant.jobs(HOURLY)
    spent = {"runner": "default", "quota_until": "2026-04-06T13:30:00+00:00"}
    plant.work = lambda run: Result("failed", "usage limit", data=spent)
    plant.ticks(count=1, hours=1)
    plant.work = lambda run: plant.consume(run) or Result("ok", data={"runner": "default"})
    waiting = plant.urgent("cpo, cmo")
    plant.ticks(count=4, hours=1)
    plant.at("2026-04-06T13:29")
    assert (plant.woken, plant.brakes()) == (["cto", "cmo"], ["quota:runner:default"])
    assert plant.signals()[waiting]["waiting_on"] == ["cpo"]
    plant.later(minutes=1)
    plant.run("tick")
    assert (plant.woken[2:], plant.signals(), len(plant.told())) == (["cpo"], {}, 1)


def test_a_quota_that_does_not_return_is_told_once_and_blames_no_job_or_role(plant):
    plant.jobs(HOURLY)
    plant.urgent("cto")
    plant.work = lambda run: Result(
        "failed", data={"runner": "default", "quota_until": f"{plant.now:%Y-%m-%dT%H}:59:00+00:00"}
    )
    plant.ticks(count=5, hours=1)
    assert (len(plant.launched), len(plant.told())) == (5, 1)
    plant.act("founder", "pause")
    plant.later(days=1)
    plant.run("tick")
    assert [signal["type"] for signal in plant.signals().values()] == ["message"]


def test_a_brake_that_takes_a_new_end_gives_the_providers_latest_words(plant):
    plant.jobs(HOURLY)
    plant.work = lambda run: Result(
        "failed",
        f"refusal {len(plant.launched)}",
        data={"runner": "default", "quota_until": f"{plant.now:%Y-%m-%dT%H}:59:00+00:00"},
    )
    plant.ticks(count=1, hours=1)
    plant.run("tick")
    assert "The provider said: refusal 2" in plant.run("review", "1").out


def test_a_broken_files_brake_names_the_error_that_is_left(plant):
    plant.header("cto", "timeout: soon", "wake: sometimes")
    plant.run("tick")
    assert "'soon'" in plant.run("review", "1").out
    plant.header("cto", "wake: sometimes")
    plant.run("tick")
    shown = plant.run("review", "1").out
    assert ("'soon'" in shown, "'sometimes'" in shown, len(plant.told())) == (False, True, 1)


def test_an_unknown_name_pauses_nobody(plant):
    plant.write("roles/none.md", "You do nothing.")
    assert "unknown job or role" in plant.refused("pause", "nobody", "--as", "founder")


def test_a_paused_job_owes_slots_only_from_its_resumption(plant):
    plant.jobs(HOURLY)
    plant.run("tick")
    plant.act("founder", "pause", "hourly", "--reason", "Holiday")
    plant.later(hours=5, minutes=30)
    assert "Holiday" in plant.run("brief").out
    assert plant.json("schedule")[0]["next"] is None
    plant.act("founder", "resume", "hourly")
    plant.ticks(count=2, minutes=30)
    assert [run["slot"][11:16] for run in plant.json("runs")] == ["09:00", "15:00"]


def test_a_paused_role_is_not_scheduled_woken_or_run(plant):
    plant.jobs(HOURLY)
    plant.act("founder", "pause", "CTO")
    plant.urgent("cto")
    plant.run("tick")
    plant.run("run", "cto", code=1)
    assert (plant.woken, plant.outcomes(), plant.told()) == ([], ["blocked"] * 2, [])
    plant.act("founder", "resume")
    plant.run("tick")
    assert plant.woken == ["cto"]


def test_pausing_everything_spares_the_brief_and_outlasts_the_cache(plant):
    plant.jobs(HOURLY, BRIEF, "backup: {cron: '0 * * * *', command: 'true'}")
    plant.act("founder", "pause", "cpo")
    plant.act("founder", "pause")
    plant.urgent("cmo")
    (plant.root / ".orgos/cache.db").unlink()
    plant.run("tick")
    assert [run["job"] for run in plant.json("runs")] == ["brief"]
    assert "Everything is paused" in plant.read("company/briefs/2026-04-06-morning.md")
    assert [brake["id"] for brake in plant.act("founder", "resume")["brakes"]] == ["pause:role:cpo"]


def test_only_the_founder_pauses_and_resumes(plant):
    plant.run("boot", "cto")
    for verb in ("pause", "resume"):
        assert "only the founder" in plant.refused(verb, "--as", "cto")
        assert "--as founder" not in plant.refused(verb)


def test_unclear_names_are_refused(plant):
    plant.jobs("cto: {cron: '0 9 * * *', role: cto}", "old: {cron: '0 9 * * *', role: cto, paused: yes}")
    assert "job:cto or role:cto" in plant.refused("pause", "cto", "--as", "founder")
    assert "Did you mean 'old'" in plant.refused("pause", "olde", "--as", "founder")
    assert "schedules.yaml:3" in plant.refused("resume", "old", "--as", "founder")
    assert plant.act("founder", "pause", "job:cto")["brakes"][0]["targets"] == ["job:cto"]


def test_a_broken_role_suspends_only_itself(plant):
    plant.jobs("team: {cron: '0 * * * *', role: [cto, cpo], prompt: Go}")
    plant.header("cto", "timeout: 5")
    plant.ticks(count=2, hours=1)
    assert (plant.woken, len(plant.told())) == (["cpo", "cpo"], 1)
    plant.header("cto", "timeout: 5m")
    plant.run("tick")
    assert (plant.woken[2:], plant.brakes(), plant.signals()) == (["cto", "cpo"], [], {})


def test_reading_leaves_an_owed_slot_owed(plant):
    plant.jobs(HOURLY)
    plant.ticks(count=1, minutes=90)
    before = plant.tree()
    assert plant.json("schedule")[0]["owed"] == "2026-04-06T10:00:00+00:00"
    for reader in ("status", "costs", "rehearse"):
        plant.run(reader)
    assert plant.tree() == before
    plant.run("tick")
    assert plant.outcomes() == ["ok", "ok"]


def test_status_says_whether_the_scheduler_is_alive_and_who_is_stuck(plant):
    plant.jobs(HOURLY)
    assert "NOT RUNNING" in plant.run("status").out
    plant.work = lambda run: Result("failed", "no network")
    plant.send("cpo", "Soon", "--sla", "1m")
    plant.ticks(count=1, minutes=2)
    status = plant.json("status")
    assert (status["scheduler"]["alive"], status["scheduler"]["mode"]) == (True, "tick")
    assert [stuck["name"] for stuck in status["stuck"]] == ["hourly", "cpo"]
    assert status["next"] == [{"job": "hourly", "runs": "cto", "at": "2026-04-06T10:00:00+00:00"}]
    plant.later(minutes=10)
    assert not plant.json("status")["scheduler"]["alive"]


def test_a_job_written_many_times_is_refused_and_told(plant):
    plant.jobs(*[HOURLY] * 35)
    plant.run("tick")
    assert (plant.woken, len(plant.told())) == ([], 1)


def test_a_stuck_run_does_not_stop_its_job_for_good(plant):
    plant.jobs("stuck: {cron: '0 * * * *', command: [sleep, '600'], timeout: 1s}")
    plant.ticks(count=1, hours=1)
    plant.jobs("stuck: {cron: '0 * * * *', command: 'true'}")
    plant.run("tick")
    assert plant.outcomes() == ["timeout", "ok"]


def test_the_brief_counts_a_jobs_failures_once_and_without_its_blocked_slots(plant):
    plant.jobs("often: {cron: '0 3,9,15,21 * * *', role: cto, prompt: Go}")
    plant.work = lambda run: Result("failed", "no network")
    for slots, failures in ((6, "3"), (2, "4")):
        plant.ticks(slots, hours=6)
        brief = plant.run("brief").out
        assert re.findall(r"(\d+) (?:times|failures)", brief) == [failures]
        assert "no network. Since then blocked" in brief


def test_a_run_that_died_with_its_scheduler_is_not_listed_as_running(plant):
    with plant.company.write() as tx:
        run = dispatch.start(tx, Request("cto", "manual"))
    assert plant.outcomes() == [plant.json("runs", "show", run.id)["outcome"]] == ["interrupted"]
    assert plant.json("status")["running"] == []


def test_a_pause_with_too_long_a_reason_holds_and_says_that_it_was_cut(office):
    said = office.run("pause", "cto", "--reason", "x" * 201, "--as", "founder").out
    assert "The role cto is paused. Its reason was cut to 200 characters." in said
