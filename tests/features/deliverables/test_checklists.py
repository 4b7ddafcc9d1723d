"""Checklists judge the work itself, and only a second failure reaches the founder."""

import json
import shlex
import subprocess
import sys

import pytest

from tests.features.deliverables.test_deliverables import REPORT, deliver

POST = (
    "Last Tuesday an organiser showed me her spreadsheet. It had forty tabs, one for each meetup, and she copied "
    "every date into her calendar by hand.\n\nWe gave her a feed, and she closed the spreadsheet. I keep wondering "
    "what else she's still copying by hand.\n\n#calendars\n"
)


@pytest.fixture
def cmo(office):
    office.write("roles/cmo.md", "---\nchecklist: post\n---\nYou announce it.\n")
    office.write("protocols/checklists/post.yaml", "forbidden: [synergy]\nclears: [publish]\n")
    office.run("boot", "cmo")
    return office


def check(office, post, *options, code=None):
    office.write("post.md", post)
    return office.json("checklist", "run", "post.md", *(options or ("--as", "cmo")), code=code)


def is_let_through(office, command):
    call = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": command}}
    hook = office.spawn("gate", "hook", "--as", "cmo", stdin=subprocess.PIPE)
    _, reason = hook.communicate(json.dumps(call | {"cwd": str(office.root)}))
    assert hook.returncode == 0 or "Held for the founder" in reason
    return hook.returncode == 0


@pytest.mark.parametrize(
    ("rules", "good", "bad"),
    [
        ("length: {min: 3, max: 4}", "# A\nIt's a - test", "One two"),
        ("length: {max: 5}", "今天下雨 again。", "今天下了大雨"),
        ("length: {max: 4, unit: characters}", "ab cd", "abcde"),
        ("forbidden: [art, game changer]", "A start", "A **Game-Changer**"),
        ("forbidden: [delv*]", "Adelve", "Delving in"),
        ("forbidden: [赋能]", "能力", "为AI赋能啊"),
        ("sections: [Try it]", "## Try it\nNow", "Try it now"),
        ("format: {platform: x}", "a" * 250 + " https://example.com/" + "b" * 90, "字" * 141),
        ("format: {platform: linkedin}", "Plain", "**Bold**"),
        ("format: {platform: xiaohongshu}", "# 短标题\n正文", "长" * 21 + "\n正文"),
        ("format: {max_hashtags: 1}", "Fix #12 in C# #a", "Hi #a #b"),
        ("format: {links: no}", "No link", "See https://example.com"),
        ("opening: {match: '^(I|We)\\b.{1,9}'}", "# Title\n\nWe met", "Products\n\nWe met"),
        ("ending: {match: '\\?$'}", "A.\n\nWhy?\n\n#tag", "Why?\n\nSo."),
        ("ending: {avoid: in conclusion}", "In conclusion.\n\nOr?", "A.\n\nIn conclusion, b."),
    ],
)
def test_each_rule_passes_and_fails(cmo, rules, good, bad):
    cmo.write("protocols/checklists/post.yaml", rules)
    assert check(cmo, good, "--name", "post")["failures"] == []
    (failure,) = check(cmo, bad, "--name", "post", code=1)["failures"]
    assert failure.startswith(rules.partition(":")[0])


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ("length: {max: 9}\nbanned: [x]", "post.yaml:2: unknown key 'banned'"),
        ("length: {most: 9}", "unknown key 'most'"),
        ("opening: {match: '('}", "not a regular expression"),
        ("clears: [publish]", "checks nothing"),
    ],
)
def test_a_broken_checklist_passes_nothing(cmo, rules, message):
    cmo.write("protocols/checklists/post.yaml", rules)
    assert message in check(cmo, POST, code=1)["error"]["message"]
    assert len(cmo.json("check", code=1)["problems"]) == 1


def test_the_shipped_checklist(example):
    assert check(example, POST, "--name", "cmo")["passed"]
    hype = "In today's world, calendars are seamless.\n\nIn conclusion, buy one."
    rules = [failure.partition(":")[0] for failure in check(example, hype, "--name", "cmo")["failures"]]
    assert rules == ["length", "forbidden", "opening", "ending"]


def test_a_judge_scores_it_and_its_own_failure_is_not_the_authors(cmo):
    cmo.write("judge.py", "import sys\nprint('Too stiff.')\nprint(12 / (len(sys.stdin.read().split()) - 1))")
    cmo.write("protocols/checklists/post.yaml", f"score: {{command: [{sys.executable}, judge.py], min: 6}}")
    assert "exited 1: ZeroDivisionError" in check(cmo, "One", code=1)["error"]["message"]
    assert (len(cmo.json("brief")["warnings"]), cmo.signals()) == (1, {})
    assert check(cmo, "One two three", code=0)["score"] == 6
    assert check(cmo, "One two three four")["failures"] == ["score: 4, and the least is 6. Too stiff."]
    assert cmo.json("brief")["warnings"] == []


def test_a_failure_goes_to_its_author_then_to_the_founder_and_a_pass_to_nobody(cmo):
    check(cmo, "Synergy", code=1)
    assert [signal["to"] for signal in cmo.signals().values()] == [["cmo"]]
    check(cmo, POST, code=0)
    check(cmo, "Synergy", "--as", "cmo", "--dry-run", code=1)
    assert cmo.signals() == {}
    for waiting in ([], ["checklist"], ["checklist"]):
        check(cmo, "More synergy", code=1)
        assert [item["kind"] for item in cmo.json("review")] == waiting
    assert len(cmo.signals()) == 2
    check(cmo, POST, code=0)
    assert cmo.signals() == {}


def test_the_founder_can_accept_the_very_text_that_failed(cmo):
    check(cmo, "Synergy")
    check(cmo, "Synergy, ironically")
    cmo.act("founder", "answer", cmo.json("review")[0]["n"], "yes")
    assert check(cmo, "Synergy, ironically")["passed"]
    assert not check(cmo, "Synergy, sincerely")["passed"]


def test_deliver_judges_the_post_and_not_the_report(cmo):
    report = REPORT.replace("Counted the requests.", "Cut the word synergy.")
    assert "Work: is missing" in deliver(cmo, report, role="cmo", code=1)["error"]["message"]
    assert (
        "it says 'synergy'"
        in deliver(cmo, f"{REPORT}## Work\n# Synergy\nHi", role="cmo", code=1)["error"]["message"]
    )
    cmo.write("post.md", POST)
    filed = deliver(cmo, report, "--work", "post.md", role="cmo")
    assert "forty tabs" in cmo.read(filed["path"])
    assert [signal["to"] for signal in cmo.signals().values()] == [["cto"]]


def test_a_pass_clears_the_publishing_of_that_text_once(cmo):
    cmo.write("protocols/gates.yaml", "rules:\n  publish: {command: post-it}\n")
    check(cmo, POST, code=0)
    assert not is_let_through(cmo, "post-it 'Something else'")
    cmo.write("post.md", POST + "Synergy!")
    assert not is_let_through(cmo, "post-it post.md")
    assert is_let_through(cmo, f"post-it {shlex.quote(POST)}")
    assert not is_let_through(cmo, f"post-it {shlex.quote(POST)}")
    check(cmo, "A second post", code=0)
    assert is_let_through(cmo, "post-it --file=post.md")


def test_a_pass_clears_only_a_command_that_is_itself_given_the_work(cmo):
    cmo.write("protocols/gates.yaml", "rules:\n  publish: {command: post-it}\n")
    cmo.write("other.md", "Synergy!")
    check(cmo, POST, code=0)
    for command in (
        "npm publish # post.md",
        "npm publish; cat post.md",
        "cat post.md; npm publish",
        "vercel deploy --prod && echo post.md",
        f"echo {shlex.quote(POST)}; npm publish",
        "npm publish > post.md",
        "post-it post.md other.md",
        "post-it 'Something else, and see post.md'",
        "echo Synergy >> post.md; post-it post.md",
        "./rewrite.sh && post-it post.md",
        "cd roles && post-it post.md",
    ):
        assert not is_let_through(cmo, command), command
    for number, command in enumerate(
        ("cat post.md | post-it", 'post-it "$(cat post.md)"', "cd roles && env A=1 post-it ../post.md")
    ):
        check(cmo, f"Post number {number}", code=0)
        assert is_let_through(cmo, command), command
