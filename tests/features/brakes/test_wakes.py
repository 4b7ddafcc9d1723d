import pytest


@pytest.mark.parametrize(
    ("wake", "header", "woken"),
    [
        ("", "priority: critical", True),
        ("", "priority: high", False),
        ("", "wake: yes", True),
        ("high", "priority: high", True),
        ("high", "priority: normal", False),
        ("never", "priority: critical\nwake: yes", False),
    ],
)
def test_a_role_is_woken_at_its_priority_or_when_asked(plant, wake, header, woken):
    plant.header("cto", f"wake: {wake}")
    plant.write("signals/x.md", f"---\nto: cto\n{header}\n---\nLook.\n")
    plant.ticks(count=2, minutes=1)
    assert plant.woken == ["cto"] * woken


def test_a_roles_own_signal_never_wakes_it_under_any_of_its_names(plant):
    plant.header("cto", "aliases: [Ada]")
    plant.write("signals/x.md", "---\nto: cto\nfrom: Ada\npriority: critical\n---\nNote to self.\n")
    plant.run("tick")
    assert plant.woken == []


def test_consuming_a_signal_does_not_wake_its_sender_but_a_reply_does(plant):
    first, second = (plant.send("cto", "Ask", "--as", "cpo") for _ in range(2))
    plant.act("cto", "signal", "done", first, "--note", "Done")
    plant.run("tick")
    assert plant.woken == []
    plant.act("cto", "signal", "reply", second, "Which one?")
    plant.run("tick")
    assert plant.woken == ["cpo"]


def test_a_signal_for_later_wakes_nobody_until_then(plant):
    plant.write(
        "signals/x.md", "---\nto: cto\npriority: critical\nnot_before: 2026-04-06 10:00\n---\nLater.\n"
    )
    plant.ticks(count=2, minutes=30)
    assert plant.woken == []
    plant.run("tick")
    assert plant.woken == ["cto"]


def test_one_member_is_woken_for_a_department_and_it_is_one_that_can_run(plant):
    plant.urgent("growth")
    plant.run("tick")
    plant.act("founder", "pause", "growth-lead")
    plant.urgent("growth")
    plant.run("tick")
    assert plant.woken == ["growth-lead", "analyst"]


def test_a_slot_and_a_wake_at_once_make_one_run(plant):
    plant.jobs("daily: {cron: '0 9 * * *', role: cto}")
    plant.work = lambda run: None
    plant.urgent("cto")
    plant.run("tick")
    assert [run.why for run in plant.launched] == ["schedule"]


def test_a_role_that_consumes_nothing_is_woken_three_times_for_a_signal(plant):
    plant.work = lambda run: None
    stuck = plant.urgent("cto")
    plant.ticks(count=6, minutes=1)
    assert plant.woken == ["cto"] * 3
    assert plant.brakes() == ["wake:role:cto"]
    assert len(plant.told()) == 1
    assert plant.signals()[stuck]["state"] == "open"

    plant.work = plant.consume
    plant.urgent("cto")
    plant.run("tick")
    assert len(plant.woken) == 4
    assert (plant.brakes(), plant.signals()) == ([], {})


def test_resuming_a_role_gives_it_three_more_tries(plant):
    plant.work = lambda run: None
    plant.urgent("cto")
    plant.ticks(count=4, minutes=1)
    plant.act("founder", "resume", "cto")
    plant.ticks(count=5, minutes=1)
    assert (len(plant.woken), len(plant.told())) == (6, 2)


def test_a_role_that_takes_one_signal_a_run_is_never_given_up_on(plant):
    plant.work = lambda run: plant.consume(run, 1)
    for _ in range(6):
        plant.urgent("cto")
    plant.run("tick")
    assert (len(plant.woken), plant.signals(), plant.told()) == (6, {}, [])


@pytest.mark.parametrize("ring", [("cpo", "cto"), ("cmo", "cpo", "cto")])
@pytest.mark.slow
def test_roles_that_keep_signalling_each_other_are_stopped(plant, ring):
    """Every run succeeds and consumes its signal, and no signal names a cause."""
    plant.work = lambda run: (plant.consume(run), plant.tell(run, ring[ring.index(run.role) - 1]))
    plant.urgent("cto")
    plant.ticks(count=3, minutes=1)
    assert len(plant.woken) == 5 * len(ring) + 1
    assert plant.brakes() == ["loop:" + "+".join(f"role:{role}" for role in ring)]
    assert len(plant.told()) == 1

    plant.work = plant.consume
    plant.urgent("cto")
    plant.run("tick")
    assert plant.woken[5 * len(ring) + 1 :] == ["cto"], "others still wake it"
    plant.act("founder", "resume", "cto")
    plant.run("tick")
    assert (plant.brakes(), plant.signals()) == ([], {})


def test_a_loop_that_jobs_keep_going_is_stopped_too(plant):
    plant.jobs("often: {cron: '* * * * *', role: [cpo, cto]}")
    plant.work = lambda run: (
        plant.consume(run),
        plant.tell(run, "cto" if run.role == "cpo" else "cpo", "low"),
    )
    plant.send("cpo")
    plant.ticks(count=10, minutes=1)
    assert (len(plant.woken), len(plant.told())) == (11, 1)


@pytest.mark.slow
def test_a_daily_exchange_is_no_loop(plant):
    plant.jobs("product: {cron: '0 9 * * *', role: [cpo, cto]}")
    plant.work = lambda run: (
        plant.consume(run),
        plant.tell(run, "cto" if run.role == "cpo" else "cpo", "low"),
    )
    plant.send("cpo")
    plant.ticks(count=8, days=1)
    assert (len(plant.woken), plant.told()) == (16, [])


def test_an_idle_company_launches_nobody(plant):
    plant.jobs("often: {cron: '*/5 * * * *', role: [cpo, cto]}")
    plant.ticks(count=3, minutes=5)
    assert (plant.woken, plant.outcomes()) == ([], ["skipped"] * 6)


def test_no_more_agents_run_than_the_company_allows_and_no_role_twice(plant):
    plant.append("company/company.yaml", "concurrency: 2\n")
    plant.jobs(*(f"job{n}: {{cron: '0 9 * * *', role: cto, prompt: Go}}" for n in range(3)))
    plant.urgent("all")
    plant.run("tick")
    running = []
    for event in plant.events():
        if event["event"] == "run.started":
            assert event["role"] not in running
            assert len(running) < 2
            running.append(event["role"])
        elif event["event"] == "run.ended":
            running.remove(event["role"])
    assert sorted(plant.woken) == ["analyst", "cmo", "cpo", "cto", "cto", "cto", "growth-lead"]


def test_what_an_earlier_run_consumed_is_no_progress(plant):
    other = plant.send("cto")
    plant.act("cto", "signal", "done", other)
    plant.work = lambda run: None
    plant.urgent("cto")
    plant.run("tick")
    assert plant.woken == ["cto"]


def test_a_rejection_wakes_the_role_that_asked(plant):
    asked = plant.act("cto", "decision", "ask", "Drop the table?", "--door", "one-way", "--why", "It is old")
    plant.act("founder", "decision", "reject", asked["id"])
    plant.run("tick")
    assert plant.woken == ["cto"]


def by_hand(plant, to, header="Priority: critical"):
    name = f"note-{len(plant.events())}"
    plant.write(f"signals/{name}.md", f"To: {to}\n{header}\n\n{name}\n")


@pytest.mark.parametrize(("ring", "runs"), [(("cto",), 4), (("cpo", "cto"), 11), (("cmo", "cpo", "cto"), 16)])
@pytest.mark.slow
def test_a_loop_of_signals_with_no_sender_is_stopped(plant, ring, runs):
    plant.work = lambda run: (plant.consume(run), by_hand(plant, ring[ring.index(run.role) - 1]))
    plant.urgent("cto")
    plant.ticks(count=3, minutes=1)
    assert (len(plant.woken), len(plant.told())) == (runs, 1)
    assert plant.brakes() == ["loop:" + "+".join(f"role:{role}" for role in ring)]
    by_hand(plant, "cto")
    plant.ticks(count=2, minutes=1)
    assert plant.woken[runs] == "cto", "what the founder saves still wakes it"
    assert len(plant.woken) <= runs + 2, "and the loop does not start again"


@pytest.mark.parametrize("to", ["cto", "cpo"])
def test_what_the_founder_saves_during_a_run_wakes_its_recipient(plant, to):
    plant.work = lambda run: (plant.consume(run), run.why == "manual" and by_hand(plant, to))
    for _ in range(6):
        plant.run("run", "cto")
        plant.ticks(count=1, minutes=1)
    assert (plant.woken, plant.told()) == (["cto", to] * 6, [])


@pytest.mark.slow
def test_a_role_that_is_woken_again_and_again_rests_whoever_signs(plant):
    plant.work = lambda run: (plant.consume(run), by_hand(plant, "cto", "From: me\nPriority: critical"))
    plant.urgent("cto")
    plant.ticks(count=2, minutes=30)
    assert (len(plant.woken), len(plant.told())) == (20, 1)
    plant.work = plant.consume
    plant.run("tick")
    assert (len(plant.woken), plant.brakes(), plant.signals()) == (21, [], {})
