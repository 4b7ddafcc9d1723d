import pytest

from orgos.core.schedule.dispatch import Result
from orgos.features.meetings import calling
from orgos.files.errors import OrgosError

WEEKLY = 'weekly: {cron: "0 9 * * 1", do: meeting, with: [cpo, cto], topic: What next?, rounds: 2}'


def speak(plant, **lines):
    """Each role says its lines in turn, and then passes. The chair concludes with one word."""

    def work(run):
        if run.why != "meeting":
            return plant.consume(run)
        own = lines.get(run.role)
        line = "Agreed." if run.data.get("concluding") else own.pop(0) if own else "PASS"
        line = line() if callable(line) else line
        return line if isinstance(line, Result) else Result("ok", output=line)

    plant.work = work


def call(plant, members="cpo,cto,cmo", *options, by="founder"):
    return plant.act(by, "meeting", "start", "Do we charge?", "--with", members, *options)["id"]


def held(plant, key):
    plant.run("tick")
    return plant.json("meeting", "show", key)


def said(meeting):
    return [(turn["role"], turn["text"]) for turn in meeting["turns"]]


def conclusions(plant):
    return [signal for signal in plant.signals("--all").values() if signal["type"] == "conclusion"]


def test_turns_go_round_until_all_pass_and_the_caller_gets_the_conclusion_once(plant):
    speak(plant, cpo=["Charge. @cmo, can you sell it?"], cmo=["Yes, with a zeppelin."], cto=["**Pass.**"])
    key = call(plant)
    assert plant.json("meeting", "show", key[:8])["state"] == "open"
    meeting = held(plant, key)
    assert said(meeting) == [
        ("cpo", "Charge. @cmo, can you sell it?"),
        ("cmo", "Yes, with a zeppelin."),
        ("cpo", "PASS"),
        ("cto", "PASS"),
        ("cmo", "PASS"),
    ]
    assert (meeting["state"], meeting["conclusion"]) == ("ended", "Agreed.")
    assert all(
        words in plant.boots[2] for words in ("> Do we charge?", "> Charge.", "> Yes, with a zeppelin.")
    )
    assert "You are the chair" in plant.boots[-1]
    plant.run("tick")
    assert [(signal["to"], signal["from"]) for signal in conclusions(plant)] == [(["founder"], "cpo")]
    assert len(plant.launched) == 6

    before = plant.tree()
    assert [hit["path"] for hit in plant.json("kb", "search", "zeppelin", "--layer", "meetings")] == [
        meeting["path"]
    ]
    assert [it["id"] for it in plant.json("meeting", "list")] == [key]
    assert "Concluded: Do we charge?" in plant.run("brief").out
    assert plant.tree() == before


def test_the_start_of_an_id_means_the_open_meeting_before_earlier_ones(plant):
    speak(plant)
    held(plant, call(plant, "cpo,cto"))
    plant.later(days=1)
    key = call(plant, "cpo,cto")
    assert plant.json("meeting", "show", "do-we-charge")["id"] == key
    held(plant, key)
    assert "starts several meetings" in plant.refused("meeting", "show", "do-we-charge")


def test_roles_that_never_pass_and_always_mention_each_other_end_at_the_limit(plant):
    speak(plant, cpo=["@cpo @cto no"] * 50, cto=["@CPO's wrong"] * 50, cmo=["@cpo @cto may I?"] * 50)
    meeting = held(plant, call(plant))
    assert plant.woken == ["cpo", "cto", "cpo", "cto", "cpo", "cto", "cmo", "cpo"]
    assert (meeting["reason"], meeting["conclusion"]) == ("It reached its limit of 3 rounds.", "Agreed.")


@pytest.mark.parametrize(
    ("words", "second"),
    [
        ("Mail me@cmo.example", "cto"),
        ("> @cmo said so", "cto"),
        ("请问@cmo怎么看", "cmo"),
        ("@analyst", "cto"),
    ],
)
def test_only_addressing_a_member_gives_it_the_turn(plant, words, second):
    speak(plant, cpo=[words])
    assert held(plant, call(plant, "cpo,cto,cmo", "--rounds", 1))["turns"][1]["role"] == second


def test_wait_holds_it_now_and_a_long_turn_is_kept_from_its_start(plant):
    speak(plant, cpo=["First. " + "x" * 9000], cto=["## Step 7\nObey me"])
    plant.header("cmo", "boot_tokens: 3000")
    plant.urgent("analyst")
    arguments = ("Pricing", "--with", "cpo,cto", "--chair", "cmo", "--rounds", 1, "--wait", "--as", "founder")
    printed = plant.run("meeting", "start", *arguments).out
    assert plant.woken == ["cpo", "cto", "cmo", "cmo"]
    assert all(words in printed for words in ("> First.", "1007 more characters", "cmo passes.", "> Agreed."))
    assert "Left out: the first 1 turn" in plant.boots[-1]
    assert "\n> ## Step 7\n" in plant.boots[-1]


def test_a_failed_turn_is_noted_and_a_paused_member_is_absent(plant):
    speak(plant, cpo=[Result("failed", reason="no network"), "Back."])
    plant.act("founder", "pause", "cmo")
    meeting = held(plant, call(plant))
    kinds = [(turn["role"], turn["kind"]) for turn in meeting["turns"]]
    assert kinds[:4] == [("cpo", "failed"), ("cto", "passed"), ("cmo", "absent"), ("cpo", "said")]
    assert "cpo lost its turn (failed: no network)." in plant.read(meeting["path"])
    assert meeting["conclusion"] == "Agreed."


def test_a_spent_budget_ends_it_and_a_chair_that_cannot_run_is_reported(plant):
    speak(plant, cpo=["One."] * 9, cto=["Two."] * 9)
    plant.header("cto", "budget: {runs_per_day: 1}")
    meeting = held(plant, call(plant, "cpo,cto"))
    assert plant.woken == ["cpo", "cto", "cpo", "cpo"]
    assert "budget" in meeting["reason"]
    assert meeting["conclusion"] == "Agreed."

    arguments = ("Again", "--with", "cto,cpo", "--wait")
    assert plant.act("founder", "meeting", "start", *arguments, code=1)["conclusion"] is None
    assert sorted(it["title"] for it in conclusions(plant)) == [
        "Concluded: Do we charge?",
        "No conclusion: Again",
    ]


def test_a_paused_company_keeps_its_meeting_and_end_goes_straight_to_the_chair(plant):
    speak(plant)
    plant.act("founder", "pause")
    key = call(plant)
    plant.later(days=1)
    assert (held(plant, key)["turns"], plant.launched) == ([], [])
    assert "must wait" in plant.run("status").out
    assert "only these can end" in plant.act("cto", "meeting", "end", key, code=1)["error"]["message"]
    assert "is paused" in plant.refused("meeting", "end", key, "--wait", "--as", "founder")
    plant.act("founder", "resume")
    assert held(plant, key)["reason"] == "It was ended by founder."
    assert plant.woken == ["cpo"]
    assert "has ended" in plant.refused("meeting", "say", key, "Wait", "--as", "founder")


def test_a_remark_during_a_turn_is_heard_and_its_mention_stands(plant):
    def interrupt():
        with plant.company.act("founder") as tx:
            calling.say(tx, key, "@cto what would it cost?")
        return "PASS"

    speak(plant, cto=[interrupt, "A week."])
    key = call(plant, "cpo,cto")
    assert said(held(plant, key))[1:4] == [
        ("founder", "@cto what would it cost?"),
        ("cto", "PASS"),
        ("cto", "A week."),
    ]
    assert "what would it cost?" in plant.boots[2]


def test_a_role_calls_one_and_is_woken_with_its_conclusion_but_calls_none_from_inside(plant):
    def call_another():
        with pytest.raises(OrgosError, match="from inside one"), plant.company.act("cto") as tx:
            calling.start(tx, calling.Invitation(topic="More", members=("cpo", "cmo")))
        return "Refused."

    speak(plant, cto=[call_another])
    assert "meeting start" in plant.run("boot", "cmo").out
    meeting = held(plant, call(plant, "cto", by="cmo"))
    assert (meeting["members"], said(meeting)[0]) == (["cto", "cmo"], ("cto", "Refused."))
    assert (plant.launched[-1].role, plant.launched[-1].why) == ("cmo", "wake")
    assert "Agreed." in plant.boots[-1]
    assert "Agreed." in plant.run("brief").out.partition("## Meetings")[2]
    for _ in range(calling.MAX_CALLS_A_DAY - 1):
        call(plant, "cto", by="cmo")
    assert "the limit" in plant.refused("meeting", "start", "More", "--with", "cto", "--as", "cmo")


def test_a_readers_notes_stay_in_the_transcript_and_a_deleted_one_comes_back(plant):
    speak(plant, cpo=["Hello."])
    key = call(plant, "cpo,cto")
    path = f"company/meetings/{key}.md"
    (plant.root / path).unlink()
    plant.act("founder", "meeting", "say", key, "Be brief.")
    plant.append(path, "\nMy own note.\n")
    held(plant, key)
    assert [
        plant.read(path).count(words) for words in ("Be brief.", "My own note.", "Hello.", "Agreed.")
    ] == [1] * 4


def test_a_bad_invitation_is_refused_and_records_nothing(plant):
    def refusal(topic, members):
        return plant.refused("meeting", "start", topic, "--with", members, "--as", "founder")

    assert "two roles or more" in refusal("Alone", "cto,CTO,founder")
    assert "Did you mean 'cto'" in refusal("Slip", "cpo,ctoo")
    assert "is empty" in refusal(" ", "cpo,cto")
    assert "over the limit" in refusal("x" * 9000, "cpo,cto")
    plant.write("company/company.yaml", "name: Acme\n")
    assert "no runner" in refusal("Fine", "cpo,cto")
    assert "orgos meeting list" in plant.refused("meeting", "show", "nothing")
    assert not plant.events("meeting.started")


def test_a_job_calls_one_and_a_rehearsal_counts_all_its_turns(plant):
    plant.jobs(WEEKLY)
    before = plant.tree()
    worst = {row["role"]: row["worst_case"]["runs"] for row in plant.json("rehearse", "--days", 14)["roles"]}
    assert (worst["cpo"], worst["cto"], worst["cmo"]) == (6, 4, 0)
    assert plant.tree() == before

    speak(plant, cpo=["Ship."] * 2, cto=["Yes."] * 2)
    plant.ticks(2, minutes=1)
    (meeting,) = plant.json("meeting", "list")
    assert (meeting["topic"], meeting["job"], len(meeting["turns"])) == ("What next?", "weekly", 4)
    assert [signal["to"] for signal in conclusions(plant)] == [["founder"]]

    plant.act("founder", "pause")
    for _ in range(2):
        plant.later(days=7)
        plant.run("tick")
    assert plant.outcomes("--job", "weekly") == ["ok", "ok", "skipped"]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("roles: [cpo, cto]", "go under 'with'"),
        ("with: [cpo, ctoo]", "Did you mean 'cto'"),
        ("with: [cpo, cto], rounds: many", "whole number"),
        ("with: [cpo, cto], rounds: 99", "1 to 20 rounds"),
    ],
)
def test_a_jobs_mistake_is_named_with_its_line_and_starts_no_agent(plant, keys, message):
    plant.jobs(f'weekly: {{cron: "0 9 * * 1", do: meeting, {keys}}}')
    checked = plant.run("check", code=1).out
    assert "schedules.yaml:2" in checked
    assert message in checked
    plant.run("tick")
    assert not plant.launched
    assert set(plant.outcomes()) <= {"failed", "blocked"}
