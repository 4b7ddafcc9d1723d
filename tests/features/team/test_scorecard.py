"""`orgos role show`, and the attention report's costliest role."""

from orgos.core.schedule.dispatch import Result


def test_a_period_is_set_against_the_one_before(plant):
    plant.header("cto", "deliverable: yes")
    plant.work = lambda run: Result("ok", cost_usd=1, tokens=10)
    plant.run("run", "cto")
    plant.later(days=8)
    plant.work = lambda run: Result("failed", cost_usd=2.5)
    plant.run("run", "cto", code=1)
    plant.work = lambda run: Result("ok")
    plant.run("run", "cto")
    in_time = plant.send("cto")
    late = plant.send("cto", "Late", "--sla", "1h")
    plant.send("cto", "Left", "--sla", "1h")
    plant.send("cto", "Lost", "--expires", "1h")
    plant.later(hours=2)
    plant.run("signal", "done", in_time, "--as", "cto")
    plant.run("signal", "done", late, "--as", "cto")
    plant.send("founder", "Look", "--as", "cto")
    plant.write(
        "company/goals/ship.md",
        "---\nowner: cto\nstart: 0\ntarget: 9\nfrom: 2026-04-14\nby: 2026-12-01\n---\n",
    )
    before = plant.tree()
    card = plant.json("role", "show", "cto")
    wanted = {"runs": 2, "failed": 1, "cost_usd": 2.5, "unpriced_runs": 1, "tokens": None, "dropped_balls": 1}
    wanted |= {"id": "cto", "consumed": 2, "expired": 1, "sla_met": 0.25, "interruptions": 1}
    assert wanted.items() <= card.items()
    earlier = {
        "runs": 1,
        "cost_usd": 1,
        "tokens": 10,
        "dropped_balls": 1,
        "sla_met": None,
        "interruptions": 0,
    }
    assert earlier.items() <= card["previous"].items()
    assert [goal["id"] for goal in card["goals"]] == ["ship"]
    assert "$2.50 and 1 run of unknown cost  $1.00" in plant.run("role", "show", "cto").out
    assert plant.json("role", "show", "cto", "--since", "30d")["runs"] == 3
    assert plant.json("role", "show", "cpo")["cost_usd"] is None
    assert plant.tree() == before
    assert "not in the past" in plant.refused("role", "show", "cto", "--since", "2027-01-01")


def test_work_that_was_sent_back_counts_against_its_author(office):
    office.write("roles/cto.md", "---\nchecklist: post\n---\nYou build it.\n")
    office.write("protocols/checklists/post.yaml", "forbidden: [synergy]\n")
    office.write("post.md", "Such synergy.\n")
    office.act("cto", "checklist", "run", "post.md", code=1)
    for status in ("ci_passed", "qa_fail", "done"):
        office.write("company/tasks/feed.md", f"---\nstatus: {status}\nassignee: cto\n---\nFeed\n")
        office.run("boot", "cpo")
    card = office.json("role", "show", "cto")
    assert (card["sent_back_by_qa"], card["sent_back_by_checklist"], card["tasks_done"]) == (1, 1, 1)
    assert office.json("role", "show", "cpo")["sent_back_by_qa"] == 0


def test_the_attention_report_names_the_role_that_cost_most_for_least(plant):
    assert plant.json("attention")["costliest_role"] is None
    plant.work = lambda run: plant.consume(run) or Result("ok", cost_usd={"cto": 9, "cmo": 4}[run.role])
    for _ in range(3):
        plant.send("cto")
    plant.run("run", "cto")
    plant.run("run", "cmo")
    wanted = {"role": "cmo", "cost_usd": 4, "runs": 1, "failed": 0, "results": 0}
    assert plant.json("attention")["costliest_role"] == wanted
    plant.jobs("weekly: {cron: '0 10 * * 1', do: attention}")
    plant.ticks(2, hours=1)
    assert "**cmo**: $4.00 in 1 run, for 0 results" in plant.read("company/briefs/2026-04-06-attention.md")
