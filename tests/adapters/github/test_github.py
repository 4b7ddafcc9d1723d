"""Polling a stand-in for GitHub. Nothing here has met the real one."""

import shutil

import pytest

from orgos.adapters.github import poll, settings
from orgos.features.tasks.board import load_board
from tests.features.tasks.steps import CLEAN, FLAWED, add, do, show, submitted, told, verdict


def after_a_minute(office, key):
    office.later(seconds=60)
    office.run("tick")
    return show(office, key)["status"]


def passed(office, hub):
    key = submitted(office)
    hub.push("a")
    hub.build("a", "success")
    assert after_a_minute(office, key) == "ci_passed"
    assert verdict(office, key, "qa_pass", CLEAN).code == 0
    return key


@pytest.mark.slow
def test_one_task_from_new_to_done_with_a_restart_at_every_step(team, hub, channel):
    team.write("protocols/signals.yaml", "types:\n  pipeline-done: {to: cmo}\n")
    team.agent("open('launched', 'a')")
    for role in ("cpo", "cto", "cmo", "qa"):  # so that any launch would be the router's own
        team.write(f"roles/{role}.md", "---\nwake: never\n---\nYou work.\n")

    def restarted():
        """A new process that has lost all but the company's files, and then a poll that finds nothing new."""
        shutil.rmtree(team.root / ".orgos")
        process = team.spawn("tick")
        assert (process.communicate()[1], process.returncode) == ("", 0)
        status = show(team, key)["status"]
        assert after_a_minute(team, key) == status
        return status

    key = add(team)
    assert restarted() == "new"
    do(team, "cpo", "move", key, "approved", "--assignee", "cto")
    assert restarted() == "approved"
    do(team, "cto", "claim", key)
    hub.push("a")
    do(team, "cto", "move", key, "pr_submitted", "--pr", "https://github.com/acme/calendar/pull/7")
    assert restarted() == "pr_submitted"
    hub.build("a", "failure")
    assert restarted() == "ci_failed"
    hub.push("b")
    hub.build("b", "success")
    assert restarted() == "ci_passed"
    verdict(team, key, "qa_fail", FLAWED, "reports/first.md")
    assert restarted() == "qa_fail"
    hub.push("c")
    hub.build("c", "success")
    assert restarted() == "ci_passed"
    (again,) = team.signals("--for", "qa").values()
    assert again["title"] == "RE-VERIFICATION REQUIRED: Feed"
    assert "reports/first.md" in again["body"]
    verdict(team, key, "qa_pass", CLEAN)
    assert restarted() == "qa_pass"
    hub.close(merged=True)
    assert restarted() == "done"
    assert told(team) == [
        ("task-new", "cpo"),
        ("task-approved", "cto"),
        ("task-ci-failed", "cto"),
        ("task-ci-passed", "qa"),
        ("task-qa-fail", "cto"),
        ("task-ci-passed", "qa"),
        ("task-qa-pass", "cto"),
        ("pipeline-done", "cmo"),
    ]
    assert len(team.signals("--all")) == 8
    moves = [event["status"] for event in team.events() if "previous" in event]
    assert sorted(post.split()[3] for post in channel.texts()) == sorted(moves)
    assert not (team.root / "launched").exists()
    assert not [run for run in team.json("runs") if run["role"]]


@pytest.mark.parametrize(
    ("conclusions", "status"),
    [
        ([], "pr_submitted"),
        (["skipped", "neutral"], "pr_submitted"),
        (["success", None], "pr_submitted"),
        (["success", "action_required"], "pr_submitted"),
        (["success", "skipped"], "ci_passed"),
        (["success", "timed_out", None], "ci_failed"),
        (["success", "a_new_word"], "ci_failed"),
        (["failure"] + ["success"] * 150, "ci_failed"),
    ],
)
def test_only_the_current_heads_runs_count_and_no_runs_is_no_pass(team, hub, conclusions, status):
    key = submitted(team)
    hub.build("a", "success")
    hub.push("b")
    for workflow, conclusion in enumerate(conclusions):
        hub.build("b", conclusion, workflow)
    assert [after_a_minute(team, key) for _ in range(2)] == [status] * 2
    assert told(team).count(("task-pr", "founder")) == ("action_required" in conclusions)


def test_a_build_that_is_run_again_is_told_again(team, hub):
    key = submitted(team)
    hub.push("a")
    hub.build("a", "cancelled")
    run = hub.build("a", "failure")
    for attempt, conclusion, status in (
        (1, "failure", "ci_failed"),
        (2, "failure", "ci_failed"),
        (3, "success", "ci_passed"),
    ):
        run |= {"run_attempt": attempt, "conclusion": conclusion}
        assert after_a_minute(team, key) == status
    assert told(team).count(("task-ci-failed", "cto")) == 2


def test_the_build_that_qa_rejected_does_not_go_to_qa_again(team, hub):
    key = submitted(team)
    hub.push("a")
    run = hub.build("a", "success")
    after_a_minute(team, key)
    verdict(team, key, "qa_fail", FLAWED)
    do(team, "cto", "move", key, "pr_submitted")
    assert [after_a_minute(team, key) for _ in range(2)] == ["pr_submitted"] * 2
    assert told(team).count(("task-pr", "cto")) == 1
    run["run_attempt"] = 2
    assert after_a_minute(team, key) == "ci_passed"


def test_it_polls_once_a_minute_with_etags_or_at_once_when_asked(team, hub):
    key = submitted(team)
    hub.push("a")
    for seconds in (0, 30, 29, 1):
        team.later(seconds=seconds)
        team.run("tick")
    assert [status for _, status in hub.served] == [200, 200, 304, 304]
    hub.build("a", "success")
    poll.now(team.company)
    assert show(team, key)["status"] == "ci_passed"


@pytest.mark.parametrize("status", [403, 429])
@pytest.mark.parametrize("reset", [True, False])
def test_a_rate_limit_is_waited_out(team, hub, status, reset):
    key = submitted(team)
    hub.push("a")
    hub.build("a", "success")
    spent = {"x-ratelimit-remaining": 0, "x-ratelimit-reset": int(team.now.timestamp()) + 170}
    hub.next = [(status, spent if reset else {"retry-after": 170}, {})]
    team.run("tick")
    poll.now(team.company)
    assert [after_a_minute(team, key) for _ in range(3)] == ["pr_submitted", "pr_submitted", "ci_passed"]
    assert len(hub.served) == 3


def test_a_close_without_a_merge_leaves_the_task_open_and_is_told_once(team, hub):
    key = passed(team, hub)
    hub.close(merged=False)
    assert [after_a_minute(team, key) for _ in range(2)] == ["qa_pass"] * 2
    assert told(team).count(("task-pr", "cto")) == 1


def test_a_push_voids_the_pass_and_a_merge_without_one_goes_to_the_founder(team, hub):
    key = passed(team, hub)
    hub.push("b")
    hub.close(merged=True)
    assert [after_a_minute(team, key) for _ in range(2)] == ["pr_submitted"] * 2
    assert told(team).count(("task-pr", "founder")) == 1


def test_failures_reach_the_brief_spare_other_tasks_and_never_show_the_token(team, hub):
    missing = submitted(team, "8")
    key = submitted(team)
    foreign = submitted(team, "other/repo#7")
    hub.push("a")
    hub.build("a", "success")
    hub.next = [(502, {}, "Bad gateway")] * 3
    assert [after_a_minute(team, key) for _ in range(3)] == ["pr_submitted"] * 3
    assert "it answers 502" in team.run("brief").out
    assert after_a_minute(team, key) == "ci_passed"
    assert f"{missing} (8): GitHub answers 404" in team.run("brief").out
    assert f"{foreign}.md" in team.run("check", code=1).out
    assert not [path for path, _ in hub.served if "other" in path]
    hub.push("b", number=8)
    after_a_minute(team, key)
    assert "cannot be polled" not in team.run("brief").out
    team.later(hours=3)
    assert "no build result for 3h" in team.run("brief").out
    assert not [f for f in team.root.rglob("*") if f.is_file() and hub.TOKEN.encode() in f.read_bytes()]


@pytest.mark.parametrize("repo", ["acme/calendar", "not a repository"])
def test_no_agent_gets_a_token_of_its_own_name_even_beside_a_mistake(office, monkeypatch, repo):
    monkeypatch.setenv("POLLING", "for orgos alone")
    monkeypatch.setenv("GITHUB_TOKEN", "for everyone")
    office.agent("open('env.txt', 'w').write(str(os.environ))")
    office.append("company/company.yaml", f"github: {{repo: {repo}, Token-Env: $POLLING}}\n")
    office.run("run", "cto")
    assert "for everyone" in office.read("env.txt")
    assert "for orgos alone" not in office.read("env.txt")


def test_a_poll_that_fails_on_this_machine_is_told_until_one_works(team, hub):
    key = submitted(team)
    hub.push("a")
    lock = team.root / ".orgos/github.lock"
    lock.unlink(missing_ok=True)
    lock.mkdir()
    after_a_minute(team, key)
    assert "GitHub cannot be polled" in team.run("brief").out
    lock.rmdir()
    after_a_minute(team, key)
    assert "GitHub cannot be polled" not in team.run("brief").out


@pytest.mark.parametrize(
    ("runs", "status"),
    [
        ([(1, "pull_request_target", "success")], "pr_submitted"),
        ([(1, "pull_request_review", "success"), (2, "dynamic", "success")], "pr_submitted"),
        ([(1, "pull_request_target", "success"), (2, "push", "success")], "ci_passed"),
        ([(1, "push", "cancelled"), (1, "pull_request", "success")], "ci_passed"),
        ([(1, "pull_request", "success"), (1, "pull_request", "cancelled")], "ci_passed"),
        ([(1, "push", "cancelled"), (1, "pull_request", None)], "pr_submitted"),
        ([(1, "push", "cancelled"), (1, "pull_request", "skipped")], "ci_failed"),
        ([(1, "push", "cancelled"), (2, "pull_request", "success")], "ci_failed"),
        ([(1, "push", "failure"), (1, "pull_request", "success")], "ci_failed"),
    ],
)
def test_a_run_counts_if_it_built_the_commit_and_a_cancelled_twin_does_not(team, hub, runs, status):
    key = submitted(team)
    hub.push("a")
    for workflow, event, conclusion in runs:
        hub.build("a", conclusion, workflow)["event"] = event
    assert after_a_minute(team, key) == status


def test_conflicts_keep_a_part_of_the_build_from_passing_and_are_told_once(team, hub):
    key = submitted(team)
    hub.push("a")
    hub.build("a", "success")["event"] = "push"
    for mergeable in (None, False, None, False):
        hub.pulls[7]["mergeable"] = mergeable
        assert after_a_minute(team, key) == "pr_submitted"
    assert told(team).count(("task-pr", "cto")) == 1
    hub.pulls[7]["mergeable"] = True
    assert after_a_minute(team, key) == "ci_passed"


def test_named_workflows_must_each_succeed_whatever_started_them(team, hub):
    written = team.read("company/company.yaml")
    team.write("company/company.yaml", written.replace("{repo:", "{workflows: [test.yml, CI-3], repo:"))
    key = submitted(team)
    hub.push("a")
    hub.build("a", "success", 1)
    hub.build("a", "success", 2).update(path=".github/workflows/test.yml@main", event="pull_request_target")
    assert after_a_minute(team, key) == "pr_submitted"
    hub.build("a", "success", 3)
    assert after_a_minute(team, key) == "ci_passed"


def test_a_run_that_waits_at_an_environment_is_told_to_the_founder_once(team, hub):
    key = submitted(team)
    hub.push("a")
    hub.build("a", None)["status"] = "waiting"
    assert [after_a_minute(team, key) for _ in range(2)] == ["pr_submitted"] * 2
    assert told(team).count(("task-pr", "founder")) == 1


@pytest.mark.parametrize(
    ("github", "pr", "problem"),
    [
        ("repo: acme/app", "https://git.example.com/acme/app/pull/7", "is on git.example.com"),
        (
            "repo: acme/app, api: 'https://git.example.com/api/v3'",
            "https://github.com/acme/app/pull/7",
            "is on",
        ),
        ("repo: 'https://git.example.com/acme/app'", "7", "would ask github.com"),
        ("repo: 'git@git.example.com:acme/app.git'", "7", "would ask github.com"),
        ("repo: 'git@github.com-work:acme/app.git'", "https://www.GitHub.com/acme/app/pull/7", ""),
        ("repo: acme/app, api: 'https://api.acme.ghe.com'", "https://acme.ghe.com/acme/app/pull/7", ""),
    ],
)
def test_a_pull_request_is_asked_only_of_its_own_host(office, github, pr, problem):
    """There is no tick here, so that nothing is sent to these hosts even if this fails."""
    office.append("company/company.yaml", f"github: {{{github}}}\n")
    office.write("company/tasks/feed.md", f"---\ntitle: Feed\npr: {pr}\n---\n")
    assert problem in office.run("check", code=1 if problem else 0).out
    with office.company.read() as snap:
        configured = settings.load(snap)
        assert bool(configured and configured.locate_pull(load_board(snap).tasks["feed"])) == (not problem)
