"""A signal arrives with its thread, and a reply goes to the other side of it."""

import re
from pathlib import Path

from orgos.files import text


def inbox_step(office, role):
    return office.json("boot", role)["steps"][4]["text"]


def reply(office, role, signal, words):
    return office.act(role, "signal", "reply", signal, words)["id"]


def ask(office, role="cto", words="FIRST-REQUEST"):
    return office.act("founder", "tell", role, words)["id"]


def test_a_reply_arrives_with_the_request_and_the_draft(office):
    draft = reply(office, "cto", ask(office), "THE-DRAFT")
    confirmation = office.run("signal", "reply", draft, "shorter", "--as", "founder").out
    assert confirmation.startswith("Replied to cto ")
    step = inbox_step(office, "cto")
    assert [step.count(words) for words in ("> FIRST-REQUEST", "THE-DRAFT", "shorter")] == [1, 1, 1]


def test_a_long_thread_keeps_its_first_and_latest_turns_whole_and_names_the_rest(office):
    office.write("roles/cto.md", "---\nboot_tokens: 4000\n---\nYou build it.")
    turn = ask(office)
    ids = []
    for number in range(6):
        ids.append(reply(office, "cto", turn, f"DRAFT-{number} {'word ' * 500}END-{number}"))
        turn = reply(office, "founder", ids[-1], f"NOTE-{number}")
    page = office.run("boot", "cto").out
    assert text.tokens(page) <= 4000
    assert all(words in page for words in ("> FIRST-REQUEST", "DRAFT-5", "END-5", "NOTE-4", "NOTE-5"))
    assert "DRAFT-0" not in page
    assert re.search(rf"7 turns of it did not fit \(.*{ids[3]}.*`orgos signal show {turn}", page)


def test_what_others_said_aside_and_what_expired_stay_out(office):
    both = office.send("cto,cmo", "Ideas?", "--as", "cpo")
    reply(office, "cmo", both, "ASIDE")
    reply(office, "cpo", reply(office, "cto", both, "MINE"), "Go on")
    assert ["MINE" in (step := inbox_step(office, "cto")), "ASIDE" in step] == [True, False]
    stale = office.send("analyst", "Old", "--body", "STALE-BODY", "--expires", "1h", "--as", "cpo")
    reply(office, "cpo", stale, "One more thing")
    office.later(hours=2)
    step = inbox_step(office, "analyst")
    assert ("One more thing" in step, "STALE-BODY" in step) == (True, False)


def test_a_reply_to_ones_own_or_a_closed_signal_goes_on_and_consumes_nothing(office):
    request = ask(office)
    added = office.act("founder", "signal", "reply", request, "And in French")
    assert added["to"] == ["cto"]
    assert set(office.signals("--for", "cto")) == {request, added["id"]}
    office.act("cto", "signal", "done", request)
    late = reply(office, "cto", request, "Here it is")
    assert reply(office, "cto", request, "Here it is") == late
    assert list(office.signals("--for", "founder")) == [late]
    office.run("boot", "cmo")
    assert "done already" in office.refused("signal", "reply", request, "Me too", "--as", "cmo")


def test_a_thread_is_given_once_with_the_answer_that_crossed_the_signal(office):
    request = ask(office)
    for words in ("Also this", "And that"):
        reply(office, "founder", request, words)
    reply(office, "cto", request, "THE-DRAFT")
    step = inbox_step(office, "cto")
    assert [step.count(words) for words in ("> FIRST-REQUEST", "THE-DRAFT", "Its thread is under")] == [
        1,
        1,
        1,
    ]


def test_a_note_on_the_founders_reply_is_an_answer_too(office):
    again = reply(office, "founder", reply(office, "cto", ask(office), "Draft"), "shorter")
    office.act("cto", "signal", "done", again, "--note", "SHORT")
    assert [signal["body"] for signal in office.signals("--for", "founder").values()] == ["SHORT"]


def test_a_verdict_comes_with_its_question(office):
    options = ("--door", "one-way", "--why", "THE-REASON", "--body", "THE-DETAILS")
    asked = office.act("cto", "decision", "ask", "Drop the feed?", *options)
    office.act("founder", "decision", "reject", asked["id"])
    assert all(words in inbox_step(office, "cto") for words in ("THE-REASON", "THE-DETAILS"))


def test_a_task_move_comes_with_the_task_and_its_reply_goes_to_whoever_moved_it(example):
    example.write("company/qa/feed.md", "# Rejected\nP1: THE-FINDING\nTests: yes\n")
    keys = "title: Feed\nstatus: ci_passed\nassignee: cto\ncheckpoint: THE-CHECKPOINT"
    example.write("company/tasks/feed.md", f"---\n{keys}\n---\nTHE-TASK\n")
    example.act("qa", "task", "move", "feed", "qa_fail", "--report", "company/qa/feed.md")
    step = inbox_step(example, "cto")
    assert all(words in step for words in ("THE-TASK", "THE-FINDING", "THE-CHECKPOINT"))
    (rejection,) = example.signals("--for", "cto")
    assert example.act("cto", "signal", "reply", rejection, "Which line?")["to"] == ["qa"]
    assert "THE-TASK" in inbox_step(example, "qa")


def test_a_failed_checklist_comes_with_the_text(example):
    example.write("post.md", "THE-POST is a game-changer.")
    example.act("cmo", "checklist", "run", "post.md", code=1)
    assert "THE-POST" in inbox_step(example, "cmo")


def test_paths_open_from_the_readers_workdir(office, tmp_path):
    for role in ("cto", "cmo"):
        office.write(f"roles/{role}.md", f"---\nworkdir: work/{role}\n---\nYou work.")
        office.write(f"work/{role}/README.md", "Own.")
    files = [office.write(path, "x") for path in ("notes/a.md", "notes/b c.md", "work/cmo/post.md")]
    body = "See notes/a.md. And `notes/b c.md`, post.md, README.md, the company and https://x.io/notes/a.md"
    key = office.send("cto", "Read", "--body", body, "--as", "cmo")
    wanted = (
        f"See {files[0]}. And `{files[1]}`, {files[2]}, README.md, the company and https://x.io/notes/a.md"
    )
    assert wanted in inbox_step(office, "cto")
    assert wanted in office.run("signal", "show", key, "--as", "cto").out
    task = office.json("task", "create", "Feed", "--to", "cto", "--body", "Follow notes/a.md")
    shown = office.run("task", "show", task["id"], "--as", "cto").out
    assert (task["assignee"], str(files[0]) in shown) == ("cto", True)


def test_a_deliverables_signal_names_its_work(office):
    office.write("roles/cto.md", "---\nworkdir: repo\n---\nYou build it.")
    office.write("repo/README.md", "x")
    work = office.write("drafts/post.md", "The post.")
    contents = {
        "What": "A post.",
        "Why": "To launch.",
        "Evidence": "It is written.",
        "Uncertainties": "None.",
    }
    contents |= {"Judgment": "Good.", "Next options": "- Post it\n- Wait", "Next owner": "cto"}
    sections = "\n".join(f"## {name}\n{content}" for name, content in contents.items())
    office.write("report.md", f"---\nwork: drafts/post.md\n---\n# Post\n{sections}\n")
    office.act("cmo", "deliver", "report.md")
    step = inbox_step(office, "cto")
    assert f"Its work is in `{work}`" in step
    assert Path(re.search(r"Filed as (\S+)", step)[1]).is_absolute()
