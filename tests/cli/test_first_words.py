"""The words that people and models try first."""


def test_tell_takes_several_roles_and_refuses_what_could_be_either(office):
    for names in (["cpo", "cto"], ["cpo,cto"]):
        assert office.act("founder", "tell", *names, "Sync up")["to"] == ["cpo", "cto"]
    refusal = office.refused("tell", "cpo", "cto", "hurry", "--as", "founder")
    assert "orgos tell cpo,cto hurry, or orgos tell cpo 'cto hurry'" in refusal
    assert office.act("founder", "tell", "cpo", "cto", "is", "late")["body"] == "cto is late"


def test_history_takes_the_id_of_a_run_or_a_decision(plant):
    run = plant.json("run", "cto")["id"]
    decision = plant.act("cmo", "decision", "ask", "Go?", "--door", "one-way", "--why", "x")["id"]
    plant.act("founder", "decision", "approve", decision)
    assert [line["event"] for line in plant.json("history", run)] == [
        "run.started",
        "role.booted",
        "run.ended",
    ]
    events = [line["event"] for line in plant.json("history", decision)]
    assert events == ["decision.asked", "decision.approved", "signal.handoff"]
